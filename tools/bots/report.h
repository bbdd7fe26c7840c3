// A run's results, for people and for programs.
#ifndef GAMEWIRE_TOOLS_BOTS_REPORT_H
#define GAMEWIRE_TOOLS_BOTS_REPORT_H

#include "tools/bots/results.h"
#include <inttypes.h>
#include <stdio.h>

#define REPORT_LAG_WARNING \
    "the bots themselves ran late (p99 %.1f ms), which is part of these latencies; use fewer in each process"

#define REPORT_ORDER_WARNING \
    "replies were paired by their order, so latencies are wrong if the server skipped a request or answered a send"
#define REPORT_CUT_WARNING "the run ended before %" PRIu64 " of the bots reached their last line; raise --duration"

// On standard error. A terminal shows one line, which report_progress_end clears.
void report_progress(const results *all, double seconds);
void report_waiting(size_t unanswered);
void report_progress_end(void);

void report_text(const results *all, FILE *out);
// False without memory.
bool report_json(const results *all, FILE *out);
void report_html(const results *all, FILE *out);

#endif
