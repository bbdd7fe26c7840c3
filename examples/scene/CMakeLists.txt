# The tables are compiled into a copy of the asset folder, which is then checked and packed.
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS assets/* tables/*)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(OUTPUT scene.zip
    COMMAND ${CMAKE_COMMAND} -E rm -rf staged
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${here}/assets staged
    COMMAND gamewire table build ${here}/tables -o staged/warmup.gwt
    COMMAND gamewire asset check staged --sources ${here}/scene.c -o uses.csv
    COMMAND gamewire asset pack staged -o scene.zip
    DEPENDS gamewire ${inputs} scene.c VERBATIM)
gamewire_program(scene scene.c scene.zip LINK gamewire::assets gamewire::config)
target_compile_definitions(scene PRIVATE BUNDLE="${CMAKE_CURRENT_BINARY_DIR}/scene.zip")
