// The options that make a network bad.
#ifndef GAMEWIRE_TOOLS_NETWORK_OPTIONS_H
#define GAMEWIRE_TOOLS_NETWORK_OPTIONS_H

#include "tools/cli.h"
#include <gamewire/net.h>

typedef struct network_options {
    const char *preset, *loss;
    uint64_t delay, jitter, down, up, seed;
    double disconnect;
} network_options;

// clang-format off
#define NETWORK_OPTIONS(o)                                                                                            \
    {"--network", "NAME", "simulate wifi, 4g, 3g, 2g, bad-wifi or train", .text = &(o).preset},                       \
    {"--delay", "MS", "each way", .number = &(o).delay},                                                              \
    {"--jitter", "MS", "by which the delay varies", .number = &(o).jitter},                                           \
    {"--down", "BYTES", "per second from the server", .number = &(o).down},                                           \
    {"--up", "BYTES", "per second to the server", .number = &(o).up},                                                 \
    {"--loss", "PERCENT", "of segments, each of which stalls the stream", .text = &(o).loss},                         \
    {"--disconnect", "SECONDS", "after about which each connection is reset", .seconds = &(o).disconnect},            \
    {"--seed", "N", "for the simulated network's luck (0)", .number = &(o).seed}
// clang-format on

// With the preset filled in. Exits if the options are wrong.
gw_network_desc network_from_options(const network_options *o);

#endif
