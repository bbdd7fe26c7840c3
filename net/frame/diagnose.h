// Words for frames that are wrong, with a guess at the mistake behind them. Each fills `error` and gives its status.
#ifndef GAMEWIRE_NET_FRAME_DIAGNOSE_H
#define GAMEWIRE_NET_FRAME_DIAGNOSE_H

#include "net/frame/layout.h"

// `others` is what the length counts besides the body. With no `length` field, `found` is the size of the frame.
GWI_COLD gw_status gwi_wrong_length(gw_error *error, const gwi_field *length, uint64_t found, int64_t others,
                                    size_t limit);
// Both values are as on the wire.
GWI_COLD gw_status gwi_wrong_field(gw_error *error, const gwi_field *field, const uint8_t *expected,
                                   const uint8_t *found);
// `needed` is 0 if the header itself is unfinished.
GWI_COLD gw_status gwi_unfinished(gw_error *error, const gwi_field *length, uint64_t found, size_t size, size_t needed);

// A clause to append if the bytes start like another protocol, or "".
const char *gwi_guess_protocol(const uint8_t *bytes, size_t size);

#endif
