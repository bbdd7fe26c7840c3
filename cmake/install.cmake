include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gamewire)
get_property(dependencies GLOBAL PROPERTY gamewire_dependencies)
get_property(libraries GLOBAL PROPERTY gamewire_pkgconfig)
if(BUILD_SHARED_LIBS) # they bring in what they use by themselves
    set(dependencies "")
    set(definitions " -DGAMEWIRE_NO_INLINE")
    set(libraries "-lgamewire-config -lgamewire-net -lgamewire-pool -lgamewire-base")
endif()
# Relative to the .pc file, so that `cmake --install --prefix` and a moved tree both work.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})

configure_file(cmake/gamewire-config.cmake.in gamewire-config.cmake @ONLY)
configure_file(cmake/gamewire.pc.in gamewire.pc @ONLY)
write_basic_package_version_file(gamewire-config-version.cmake COMPATIBILITY SameMajorVersion)

install(DIRECTORY include/gamewire TYPE INCLUDE)
install(EXPORT gamewire NAMESPACE gamewire:: FILE gamewire-targets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/gamewire-config.cmake ${PROJECT_BINARY_DIR}/gamewire-config-version.cmake
        cmake/gamewire-command.cmake cmake/gamewire-messages.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/gamewire.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
# What else the manual links to.
foreach(path bindings/csharp/README.md bindings/csharp/DotNet~/Example/Program.cs bindings/godot/sample
        bindings/godot/addons/gamewire/README.md bindings/godot/addons/gamewire/REFERENCE.md bindings/lua/examples
        bindings/lua/types bindings/lua/tests/love net/debug/pcapng.h packaging/targets.txt tests/interop/gate.mjs)
    get_filename_component(folder ${path} DIRECTORY)
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
        install(DIRECTORY ${path} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
    else()
        install(FILES ${path} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
    endif()
endforeach()
if(PROJECT_IS_TOP_LEVEL)
    include(cmake/packages.cmake)
endif()
