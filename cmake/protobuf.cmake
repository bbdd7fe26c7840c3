# Sets gamewire_has_protobuf if the command can read .proto files, which takes libprotobuf and a C++ compiler.
# A toolchain file that names no C++ compiler would get this machine's.
if(NOT GAMEWIRE_WITH_PROTOBUF OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_COMPILER))
    return()
endif()
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    find_package(Protobuf CONFIG QUIET) # from version 22 only its own package knows what else to link
    if(NOT Protobuf_FOUND)
        find_package(Protobuf MODULE QUIET)
    endif()
endif()
if(Protobuf_FOUND) # Debian ships the parser's header apart from its library, in libprotoc-dev
    get_target_property(gamewire_protobuf_includes protobuf::libprotobuf INTERFACE_INCLUDE_DIRECTORIES)
    find_file(GAMEWIRE_PROTOBUF_PARSER google/protobuf/compiler/importer.h HINTS ${gamewire_protobuf_includes})
    set(gamewire_has_protobuf ${GAMEWIRE_PROTOBUF_PARSER})
endif()
if(NOT gamewire_has_protobuf)
    message(STATUS "A C++ compiler, libprotobuf or libprotoc's headers are missing, so the command will not take --proto")
endif()
