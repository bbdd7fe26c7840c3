cmake_minimum_required(VERSION 3.25)
project(game C)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(gamewire GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(gamewire)
else()
    find_package(gamewire REQUIRED)
endif()

add_executable(game game_loop.c)
target_link_libraries(game gamewire::net gamewire::pool)
