# Examples use only the public headers.
gamewire_program(hello hello.c LINK gamewire::net)
gamewire_program(game_loop game_loop.c LINK gamewire::net gamewire::pool)
gamewire_program(minecraft minecraft.c LINK gamewire::net)
gamewire_program(pinus pinus.c LINK gamewire::net)
add_subdirectory(protobuf)
add_subdirectory(tables)
gamewire_program(replay_test replay_test.c LINK gamewire::net)
