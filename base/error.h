// Reporting: errors to the caller, remarks to the log hook.
#ifndef GAMEWIRE_BASE_ERROR_H
#define GAMEWIRE_BASE_ERROR_H

#include "base/compiler.h"
#include <gamewire/base.h>

// Fills `error`, if there is one, and gives `status`. A macro, so that the compiler sees which status comes back.
#define GWI_FAIL(error, status, ...) (gw_error_set(error, status, __VA_ARGS__), (gw_status)(status))
#define GWI_FAIL_MEMORY(error) GWI_FAIL(error, GW_ERROR_MEMORY, "out of memory")

// For a hook that was given `reason` with an empty message.
static inline const char *gwi_hook_cause(gw_status status, const gw_error *reason)
{
    return *reason->message ? reason->message : gw_status_text(status);
}

GWI_PRINTF(3, 4) void gwi_log(const gw_log *log, gw_log_level level, const char *format, ...);

#define GWI_DEFAULT(setting, value) ((setting) = (setting) ? (setting) : (value))

// Copies a caller's descriptor, which an older or newer header may have made, and zeroes what it lacks.
gw_status gwi_desc_copy(void *ours, size_t our_size, const void *theirs, size_t their_size, gw_error *error);

// For a hot call: the caller's own struct if it has our size, or else that copy. NULL means GW_ERROR_UNSUPPORTED.
static inline const void *gwi_desc_view(void *ours, size_t our_size, const void *theirs, size_t their_size,
                                        gw_error *error)
{
    return their_size == our_size ? theirs : gwi_desc_copy(ours, our_size, theirs, their_size, error) ? NULL : ours;
}

#endif
