gamewire_script_test(links)
# A fragment that defines a handler is compiled inside a function, which only GCC allows.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND gamewire_has_protobuf)
    gamewire_script_test(fragments)
endif()

# The tutorial links an installed copy of this build, as a game would, so it needs one with no instrumentation.
get_target_property(features gamewire_net INTERFACE_COMPILE_DEFINITIONS)
if(native_posix AND GAMEWIRE_INSTALL AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT GAMEWIRE_SANITIZE
   AND gamewire_has_protobuf AND features MATCHES GAMEWIRE_HAVE_OPENSSL)
    gamewire_script_test(tutorial)
    set_property(TEST docs_tutorial APPEND PROPERTY ENVIRONMENT GAMEWIRE_BUILD=${PROJECT_BINARY_DIR})
endif()
