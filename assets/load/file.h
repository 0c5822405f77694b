// Files that flags name. One that is unreadable or too large is a usage error that names `flag`.
#pragma once

#include "common/buffer.h"

// The bytes exactly as they are, and a NUL after them.
struct text file_read(const char *flag, const char *path);

// The lines, each ending in a NUL in place of its LF or CRLF. A byte order mark is left out.
struct text *file_read_lines(const char *flag, const char *path, uint64_t *count);
