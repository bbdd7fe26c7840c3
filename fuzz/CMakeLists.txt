# gamewire_fuzzer(NAME [SOURCE...] LINK LIBRARY...) builds NAME.c as fuzz_NAME. Its seeds are in corpus/NAME.
function(gamewire_fuzzer name)
    gamewire_program(fuzz_${name} ${name}.c ${ARGN} LINK gamewire::support)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

