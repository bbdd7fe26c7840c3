gamewire_library(pool buffer.c create.c delay.c lookup.c named.c pool.c slabs.c stack.c upkeep.c warmup.c writer.c)
target_link_libraries(gamewire_pool PUBLIC gamewire::base PRIVATE gamewire::base_internal)
gamewire_internal(pool print.c)
gamewire_pkgconfig(-lgamewire-pool)
