# gamewire_fuzzer(NAME [SOURCE...] LINK LIBRARY...) builds NAME.c as fuzz_NAME. Its seeds are in corpus/NAME.
function(gamewire_fuzzer name)
    gamewire_program(fuzz_${name} ${name}.c ${ARGN} LINK gamewire::support)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

gamewire_fuzzer(body LINK gamewire::net)
gamewire_fuzzer(decoder LINK gamewire::net)
gamewire_fuzzer(layout LINK gamewire::net)
gamewire_fuzzer(scenario ../tools/bots/scenario.c ../tools/bots/template.c ../tools/bots/words.c
                LINK gamewire::lines)
gamewire_fuzzer(script LINK gamewire::server gamewire::lines)
gamewire_fuzzer(client ../tests/net/life.c ../tests/net/wire.c LINK gamewire::net gamewire::io)
gamewire_fuzzer(websocket ../tests/net/wire.c LINK gamewire::net gamewire::io)
foreach(name csv file json schema xlsx xml)
    gamewire_fuzzer(table_${name} table_walk.c LINK gamewire::config_compiler)
endforeach()
target_link_libraries(fuzz_table_xlsx PRIVATE ${GAMEWIRE_ZIP})
gamewire_fuzzer(capture ../tests/net/wire.c ../tools/capture/recording.c ../tools/capture/streams.c ../tools/capture/tap.c
                LINK gamewire::net gamewire::io gamewire::net)
gamewire_fuzzer(asset_rules LINK gamewire::packages)
gamewire_fuzzer(bundle LINK gamewire::assets gamewire::packages)
gamewire_fuzzer(manifest LINK gamewire::packages)
gamewire_fuzzer(settings LINK gamewire::settings)
gamewire_fuzzer(asset_tools ../tools/asset/keys.c ../tools/asset/set.c ../tools/asset/uses.c ../tools/warmup/rewrite.c
    LINK gamewire::packages)
