# What every target of the project has in common.

# In the names of shared libraries. It changes only when programs must be compiled again.
set(gamewire_abi 0.2)

# What an installed binary calls its own folder.
set(gamewire_origin $ORIGIN)
if(APPLE)
    set(gamewire_origin @loader_path)
endif()

# The name of the folders that hold a module's platform files.
set(gamewire_platform posix)
if(WIN32)
    set(gamewire_platform windows)
endif()

function(gamewire_defaults target)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF CXX_STANDARD 17 CXX_EXTENSIONS OFF)
    target_include_directories(${target} PRIVATE ${gamewire_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE $<$<PLATFORM_ID:Linux,Android,Emscripten>:_GNU_SOURCE>)
    if(WIN32)
        target_compile_definitions(${target} PRIVATE WIN32_LEAN_AND_MEAN NOMINMAX _CRT_SECURE_NO_WARNINGS)
    endif()
    if(MSVC)
        target_compile_options(${target} PRIVATE /utf-8 $<$<COMPILE_LANG_AND_ID:C,MSVC>:/experimental:c11atomics>)
    endif()
    # A game that adds us to a build with no build type still gets the speed.
    if(NOT MSVC)
        target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
        target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections) # for a game's --gc-sections
    endif()
endfunction()

function(gamewire_library_defaults target)
    gamewire_defaults(${target})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT APPLE AND NOT WIN32 AND NOT EMSCRIPTEN)
        target_compile_options(${target} PRIVATE -fno-semantic-interposition)
    endif()
endfunction()

# gamewire_library(NAME SOURCE...) makes gamewire::NAME.
function(gamewire_library name)
    set(target gamewire_${name})
    add_library(${target} ${ARGN})
    add_library(gamewire::${name} ALIAS ${target})
    gamewire_library_defaults(${target})
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${gamewire_SOURCE_DIR}/include>)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME gamewire-${name}
        VERSION ${gamewire_VERSION} SOVERSION ${gamewire_abi} INSTALL_RPATH ${gamewire_origin})
    # The one-file native library is a DLL made of the static libraries' objects.
    if(WIN32 AND (BUILD_SHARED_LIBS OR GAMEWIRE_BUILD_NATIVE))
        target_compile_definitions(${target} PRIVATE GAMEWIRE_EXPORTS)
    endif()
    # A later version may take an installed shared library's place, so its users compile in none of its layouts.
    if(BUILD_SHARED_LIBS)
        target_compile_definitions(${target} INTERFACE $<INSTALL_INTERFACE:GAMEWIRE_NO_INLINE>)
    endif()
    if(WIN32 AND BUILD_SHARED_LIBS)
        target_compile_definitions(${target} INTERFACE GAMEWIRE_DLL)
        set_target_properties(${target} PROPERTIES PREFIX "")
    endif()
    if(GAMEWIRE_INSTALL)
        install(TARGETS ${target} EXPORT gamewire INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    endif()
endfunction()

# gamewire_internal(NAME SOURCE...) adds to gamewire::NAME, once its links are known, sources that define no public name
# and that other folders call. Those link gamewire::NAME_internal, which in a static build is the same library. A shared
# library hides such names, so there it is a copy of these sources, which is not installed.
function(gamewire_internal name)
    set(target gamewire_${name})
    target_sources(${target} PRIVATE ${ARGN})
    if(BUILD_SHARED_LIBS)
        get_target_property(links ${target} LINK_LIBRARIES)
        string(APPEND target _internal)
        add_library(${target} STATIC EXCLUDE_FROM_ALL ${ARGN})
        gamewire_library_defaults(${target})
        target_link_libraries(${target} PUBLIC gamewire::${name} PRIVATE ${links})
    endif()
    add_library(gamewire::${name}_internal ALIAS ${target})
endfunction()

# For a library that an engine loads. It shares no name with the engine's own zlib or OpenSSL, and it is never unloaded,
# since a name lookup may outlive its client and OpenSSL frees its state for a thread only as that thread ends.
function(gamewire_plugin target)
    if(WIN32)
        set_target_properties(${target} PROPERTIES PREFIX "")
        target_sources(${target} PRIVATE ${gamewire_SOURCE_DIR}/bindings/plugin/windows/stay_loaded.c)
    elseif(APPLE)
        target_sources(${target} PRIVATE ${gamewire_SOURCE_DIR}/bindings/plugin/apple/stay_loaded.c)
    elseif(LINUX OR ANDROID)
        target_link_options(${target} PRIVATE LINKER:-Bsymbolic LINKER:--no-undefined LINKER:-z,nodelete)
        gamewire_link_option_if_known(${target} LINKER:--exclude-libs,ALL)
    endif()
endfunction()

# For the options that zig's linker lacks.
function(gamewire_link_option_if_known target option)
    include(CheckLinkerFlag)
    string(MAKE_C_IDENTIFIER "GAMEWIRE_${option}" is_known)
    check_linker_flag(C ${option} ${is_known})
    if(${is_known})
        target_link_options(${target} PRIVATE ${option})
    endif()
endfunction()

# Sources that run at set-up or on an error are optimised for size, even in a build for speed.
function(gamewire_seldom_run)
    if(NOT MSVC)
        set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-Os>)
    endif()
endfunction()

# gamewire_program(NAME SOURCE... LINK LIBRARY...)
function(gamewire_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
    add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
    gamewire_defaults(${name})
    target_link_libraries(${name} PRIVATE ${arg_LINK})
endfunction()

# Notes a package that the installed libraries link, for find_package(gamewire) to find again.
function(gamewire_needs package)
    set_property(GLOBAL APPEND_STRING PROPERTY gamewire_dependencies "find_dependency(${package})\n")
endfunction()

# Puts linker flags in front of those already in gamewire.pc: call it for a library after what that library uses.
function(gamewire_pkgconfig flags)
    get_property(later GLOBAL PROPERTY gamewire_pkgconfig)
    set_property(GLOBAL PROPERTY gamewire_pkgconfig "${flags} ${later}")
endfunction()
