// Groups of processes, each with all its descendants: their CPU time, and what they hold.
#pragma once

#include <stdio.h>

// Takes the groups from lines of NAME PID. A name may come with several ids.
void groups_load(const char *path);

// Prints `group NAME PROCESSES CPU BUSIEST MEMORY COMPILING FILES TASKS` for each. The times are
// nanoseconds since the last call: those that the group ran, the most that one thread wanted, and
// those of a JIT's threads. MEMORY is the resident bytes that no file backs. TASKS are threads and
// zombies.
void groups_print(FILE *out);
