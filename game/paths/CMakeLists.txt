gamewire_library(paths expand.c flood.c grid.c line.c mend.c nearest.c path.c search.c)
target_link_libraries(gamewire_paths PUBLIC gamewire::base PRIVATE gamewire::base_internal)
gamewire_game_pkgconfig(paths "")
