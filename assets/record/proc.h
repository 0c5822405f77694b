// Files in /proc.
#pragma once

#include <dirent.h>

// NULL when the process or thread has just ended. The text lasts until the next call.
__attribute__((format(printf, 1, 2))) const char *proc_read(const char *format, ...);

// A folder of a process, such as "task". NULL when the process has just ended.
DIR *proc_open_folder(int pid, const char *name);
