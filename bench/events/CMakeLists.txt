find_package(PkgConfig REQUIRED)
pkg_check_modules(SIGC REQUIRED IMPORTED_TARGET sigc++-2.0)
gamewire_program(bench_events events.cpp LINK gamewire::events PkgConfig::SIGC)
set_target_properties(bench_events PROPERTIES CXX_EXTENSIONS OFF)
