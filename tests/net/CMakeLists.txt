add_library(net_fixture STATIC fixture.c life.c wire.c)
gamewire_defaults(net_fixture)
target_link_libraries(net_fixture PUBLIC test_support gamewire::net gamewire::io gamewire::server)

foreach(name bad_network body capture closing dispatch frames layouts memory parts requests roundtrip sending simulation staying streams)
    gamewire_test(${name} LINK net_fixture)
endforeach()
if(GAMEWIRE_SANITIZE STREQUAL "thread") # it has one thread
    set_tests_properties(net_simulation PROPERTIES DISABLED ON)
endif()
gamewire_test(process LINK net_fixture -Wl,--wrap=getaddrinfo,--wrap=freeaddrinfo)

if(GAMEWIRE_WITH_OPENSSL)
    gamewire_test(tls LINK net_fixture)
    gamewire_test(websocket LINK net_fixture)
    gamewire_program(net_soak soak.c LINK net_fixture)
    add_test(NAME net_soak COMMAND net_soak $<TARGET_FILE:gamewire> 6)
endif()
