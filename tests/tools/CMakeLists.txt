gamewire_script_test(assets)
gamewire_script_test(network)
gamewire_script_test(bots)

if(GAMEWIRE_BUILD_EXAMPLES)
    gamewire_script_test(examples)
endif()
gamewire_script_test(captures)
