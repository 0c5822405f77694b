// --turns: another program says on standard input when to load. It connects and prints `ready`.
// An open loop's schedule, and think times, stop between turns.
//
// turn WARMUP DURATION
//   Loads for both times, measures the second, and awaits what is in flight. A closed loop keeps
//   loading, for at most WARMUP, until the measured requests are answered, since a server would
//   otherwise answer the last ones faster. It then prints `paused` and six numbers: the turn's
//   responses, those within the measured time, the turn's length, the generator's CPU time, the
//   worst latency (these three in microseconds) and the errors. With --step, the line goes on with
//   RESPONSES:WORST_US:SILENCE_US for each step. The last is the longest wait without any response.
// single DURATION
//   A closed loop's turn with one request in flight and no think time. Outside a flow, one that was
//   timed under five times goes first, twice, and none weighs under a tenth of the heaviest. The
//   JSON has the latencies under `single`.
// check
//   From here on, the responses of warm-ups are judged too.
// end
//   Prints the JSON for all turns.
#pragma once

#include "load/options.h"

// Returns at "end", at the end of the input or on an interruption, with how many turns measured.
int turns_serve(const struct options *options);
