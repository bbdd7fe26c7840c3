gamewire_library(config bind.c cells.c describe.c live.c load.c nodes.c open.c query.c renumber.c trees.c)
target_link_libraries(gamewire_config PUBLIC gamewire::base PRIVATE gamewire::base_internal)
gamewire_pkgconfig(-lgamewire-config)

include(${gamewire_SOURCE_DIR}/cmake/gamewire-tables.cmake)
if(GAMEWIRE_INSTALL)
    install(FILES ${gamewire_SOURCE_DIR}/cmake/gamewire-tables.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gamewire)
endif()

if(GAMEWIRE_BUILD_TOOLS)
    add_subdirectory(compiler)
endif()
