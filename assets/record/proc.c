#include "record/proc.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

const char *proc_read(const char *format, ...) {
  static char text[1 << 20];
  char path[96];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path, sizeof path, format, arguments);
  va_end(arguments);
  int file = open(path, O_RDONLY);
  if (file < 0)
    return NULL;
  // A list, such as that of a process's children, comes nearly a page at a time.
  enum { SURELY_LAST_BYTES = 2048 };
  ssize_t length = 0, got;
  do {
    got = read(file, text + length, sizeof text - 1 - (size_t)length);
    length += got > 0 ? got : 0;
  } while (got > SURELY_LAST_BYTES);
  close(file);
  text[length] = '\0';
  return got < 0 ? NULL : text;
}

DIR *proc_open_folder(int pid, const char *name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
  return opendir(path);
}
