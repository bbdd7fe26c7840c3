find_package(Boost REQUIRED)
find_library(MIMALLOC mimalloc REQUIRED)
gamewire_program(bench_pool pool.cpp LINK gamewire::pool Boost::headers ${MIMALLOC} ${CMAKE_DL_LIBS})
set_target_properties(bench_pool PROPERTIES CXX_EXTENSIONS OFF)
