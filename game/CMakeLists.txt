# Optional libraries. None needs another, and none is in gamewire.pc.
option(GAMEWIRE_BUILD_GAME "Build the optional libraries: events, assets and settings" ${PROJECT_IS_TOP_LEVEL})
if(NOT GAMEWIRE_BUILD_GAME AND NOT GAMEWIRE_BUILD_TOOLS)
    return()
endif()

gamewire_library(events events/events.c events/post.c)
target_link_libraries(gamewire_events PUBLIC gamewire::base PRIVATE gamewire::pool gamewire::support)

gamewire_library(files STATIC common/files.c common/ini.c common/posix/files.c)
target_link_libraries(gamewire_files PUBLIC gamewire::support)

gamewire_library(settings settings/settings.c settings/value.c)
target_link_libraries(gamewire_settings PUBLIC gamewire::base PRIVATE gamewire::files)

add_subdirectory(assets)
