// The compiler threads of a JIT. Two JVMs on one CPU spend half of their warm-up compiling, so
// meanwhile those threads go first, and may also use CPUs that have little to do.
#pragma once

#include <stdbool.h>

bool jit_is_compiler(const char *thread_name);

// Those CPUs, as in "2,3". Until this is called there are none.
void jit_set_spare_cpus(const char *list);

// Lets a compiler thread use them and go first, if a warm-up is under way.
void jit_lend_cpus(int pid, int tid);

// At its end, every thread goes back to the CPUs and the niceness of its process.
void jit_set_warming_up(bool is_now);
