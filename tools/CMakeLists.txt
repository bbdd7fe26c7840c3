gamewire_library(lines STATIC lines.c)
target_link_libraries(gamewire_lines PUBLIC gamewire::net gamewire::support)

gamewire_library(server server/peer.c server/script.c server/server.c)
target_link_libraries(gamewire_server PUBLIC gamewire::net PRIVATE gamewire::io gamewire::lines)

gamewire_program(gamewire main.c cli.c LINK gamewire::support)
target_sources(gamewire PRIVATE client_options.c connect.c layout_options.c layouts.c serve.c)
target_link_libraries(gamewire PRIVATE gamewire::server gamewire::lines)
set_target_properties(gamewire PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
if(GAMEWIRE_INSTALL)
    install(TARGETS gamewire EXPORT gamewire)
endif()
