gamewire_library(pool buffer.c pool.c)
target_link_libraries(gamewire_pool PUBLIC gamewire::base PRIVATE gamewire::support)
gamewire_pkgconfig(-lgamewire-pool)
