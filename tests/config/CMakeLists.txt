foreach(name cells queries ids files compiler nodes growth)
    gamewire_test(${name} tables.c LINK gamewire::config_compiler)
endforeach()
foreach(name saved_files values checks workbooks markup descriptions nesting merging accounting
             commands generated limits format samples)
    gamewire_script_test(${name})
endforeach()
# It builds the project several times over, which once is enough for.
if(NOT GAMEWIRE_SANITIZE STREQUAL thread)
    gamewire_script_test(cmake_function)
endif()
