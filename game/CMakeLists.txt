# Optional libraries. None needs another, and each has a pkg-config file of its own.
option(GAMEWIRE_BUILD_GAME "Build the optional libraries: events, assets, settings, paths and audio" ${PROJECT_IS_TOP_LEVEL})
if(NOT GAMEWIRE_BUILD_GAME AND NOT GAMEWIRE_BUILD_TOOLS)
    return()
endif()

function(gamewire_game_pkgconfig name flags)
    if(BUILD_SHARED_LIBS)
        set(flags "")
    endif()
    file(CONFIGURE OUTPUT gamewire-${name}.pc @ONLY CONTENT [[
Name: gamewire-@name@
Description: gamewire's optional library for @name@
Version: @PROJECT_VERSION@
Requires: gamewire
Libs: -L${pcfiledir}/.. -lgamewire-@name@ @flags@
]])
    if(GAMEWIRE_INSTALL)
        install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gamewire-${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
    endif()
endfunction()

gamewire_library(events events/events.c events/post.c events/table.c)
target_link_libraries(gamewire_events PUBLIC gamewire::base PRIVATE gamewire::pool gamewire::base_internal)
gamewire_game_pkgconfig(events "")

gamewire_library(settings settings/settings.c settings/value.c)
target_link_libraries(gamewire_settings PUBLIC gamewire::base PRIVATE gamewire::base_internal gamewire::pool_internal)
gamewire_game_pkgconfig(settings "")

add_subdirectory(assets)
add_subdirectory(audio)
add_subdirectory(paths)
