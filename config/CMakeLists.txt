gamewire_library(config cells.c describe.c live.c load.c open.c query.c)
target_link_libraries(gamewire_config PUBLIC gamewire::base PRIVATE gamewire::support)
gamewire_pkgconfig(-lgamewire-config)
