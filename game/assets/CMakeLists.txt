# A plain search works with every distribution's libzip, with or without its CMake package.
find_package(ZLIB REQUIRED) # which a static libzip needs behind it
find_path(GAMEWIRE_ZIP_INCLUDE zip.h)
find_library(GAMEWIRE_ZIP zip)
if(NOT GAMEWIRE_ZIP_INCLUDE OR NOT GAMEWIRE_ZIP)
    if(GAMEWIRE_BUILD_TOOLS)
        message(FATAL_ERROR "The gamewire command needs libzip (Debian: libzip-dev)")
    endif()
    message(STATUS "libzip was not found, so gamewire::assets is left out")
    return()
endif()

gamewire_library(assets catalog.c discard.c holds.c load.c loader.c reader.c request.c ${gamewire_platform}/pages.c)
target_include_directories(gamewire_assets SYSTEM PUBLIC $<BUILD_INTERFACE:${GAMEWIRE_ZIP_INCLUDE}>)
target_link_libraries(gamewire_assets
    PUBLIC gamewire::pool PRIVATE gamewire::base_internal gamewire::pool_internal ${GAMEWIRE_ZIP} ZLIB::ZLIB)
gamewire_internal(assets archive.c bundle.c extract.c folder.c manifest.c package.c ${gamewire_platform}/stamp.c)
gamewire_game_pkgconfig(assets ${GAMEWIRE_ZIP})
