find_program(GAMEWIRE_PROTOC_C protoc-c)
find_library(GAMEWIRE_PROTOBUF_C protobuf-c)
if(NOT GAMEWIRE_PROTOC_C OR NOT GAMEWIRE_PROTOBUF_C)
    return()
endif()

add_custom_command(OUTPUT chat.pb-c.c chat.pb-c.h DEPENDS chat.proto
    COMMAND ${GAMEWIRE_PROTOC_C} --c_out=. -I${CMAKE_CURRENT_SOURCE_DIR} chat.proto)
set_source_files_properties(chat.pb-c.c PROPERTIES COMPILE_OPTIONS -w)
gamewire_program(protobuf_chat chat.c chat.pb-c.c LINK gamewire::net ${GAMEWIRE_PROTOBUF_C})
target_include_directories(protobuf_chat SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
