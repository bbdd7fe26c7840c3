# Examples use only the public headers.
gamewire_program(hello hello.c LINK gamewire::net)
gamewire_program(game_loop game_loop.c LINK gamewire::net gamewire::pool)
add_subdirectory(protobuf)
add_subdirectory(tables)
