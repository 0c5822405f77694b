// What a group of processes holds: memory that no file on disk backs, and open or mapped files.
#pragma once

#include <stdint.h>

// One process, in a list of its group's. It is kept from reading to reading.
struct holder {
  struct holder *next;
  int pid, files;
  // `duplicated` is the part of `anonymous` that a fork has left in other processes' counts too.
  int64_t anonymous, duplicated;
  // What its open memfd and /dev/shm files take, mapped or not, or all of a /dev/shm of its own.
  int64_t in_memory_files;
};

struct holdings {
  int files;
  int64_t private_bytes, shared_bytes;
};

// Open files and duplicated pages are slow to count, so only some readings count them again.
void holdings_begin_reading(void);

struct holdings holdings_of(struct holder *first);
