#include "tools/asset/asset.h"

int command_asset(int argc, char **argv)
{
    static const cli_command commands[] = {
        {"pack", "Pack a folder into a bundle, or its changes into a patch", asset_pack},
        {"keys", "Write a C header with a constant for each key and label", asset_keys},
        {"check", "Fail on missing keys, duplicates and cycles, and list who uses each key", asset_check},
        {0},
    };
    return cli_dispatch("gamewire asset", commands, argc, argv);
}
