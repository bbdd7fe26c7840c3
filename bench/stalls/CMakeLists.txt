gamewire_program(bench_stalls main.c assets.c config.c game.c frames.c net.c pool.c
    LINK gamewire::server gamewire::config_compiler gamewire::assets gamewire::events gamewire::paths gamewire::settings)
target_compile_definitions(bench_stalls PRIVATE _GNU_SOURCE GAMEWIRE_COMMAND="$<TARGET_FILE:gamewire>")
add_dependencies(bench_stalls gamewire)
if(TARGET gamewire_audio)
    target_sources(bench_stalls PRIVATE audio.c)
    target_link_libraries(bench_stalls PRIVATE gamewire::audio)
    target_compile_definitions(bench_stalls PRIVATE HAS_AUDIO)
endif()
