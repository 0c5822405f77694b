#include "record/proc.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

const char *proc_read(const char *format, ...) {
  static char text[1 << 16];
  char path[96];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path, sizeof path, format, arguments);
  va_end(arguments);
  int file = open(path, O_RDONLY);
  if (file < 0)
    return NULL;
  ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length < 0 ? 0 : length] = '\0';
  return length < 0 ? NULL : text;
}

DIR *proc_open_folder(int pid, const char *name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
  return opendir(path);
}
