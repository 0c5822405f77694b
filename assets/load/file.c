#include "load/file.h"

#include <errno.h>
#include <stdio.h>

#include "common/fail.h"

enum { LARGEST_FILE = 64 << 20, MOST_LINES = 1000000 };

struct text file_read(const char *flag, const char *path) {
  FILE *file = fopen(path, "rb");
  // Pages that the file doesn't reach are never touched, so they cost nothing.
  char *bytes = allocate(LARGEST_FILE + 1, 1);
  size_t length = file ? fread(bytes, 1, LARGEST_FILE + 1, file) : 0;
  if (!file || ferror(file))
    fail_usage("%s cannot read '%s': %s", flag, path, strerror(errno));
  if (length > LARGEST_FILE)
    fail_usage("%s '%s' is over the limit of %d MiB", flag, path, LARGEST_FILE >> 20);
  fclose(file);
  return (struct text){bytes, length};
}

struct text *file_read_lines(const char *flag, const char *path, uint64_t *count) {
  struct text file = file_read(flag, path);
  if (strlen(file.start) < file.length)
    fail_usage("%s '%s' holds NUL bytes, as UTF-16 does: save it as UTF-8", flag, path);
  char *line = (char *)file.start + (strncmp(file.start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
  struct buffer lines = {0};
  for (*count = 0; *line; ++*count) {
    if (*count == MOST_LINES)
      fail_usage("%s '%s' is over the limit of %d lines", flag, path, MOST_LINES);
    struct text text = {line, strcspn(line, "\r\n")};
    char *end = line + text.length;
    line = end + (*end == '\r');
    line += *line == '\n';
    *end = '\0';
    buffer_append(&lines, (const char *)&text, sizeof text);
  }
  return (struct text *)lines.bytes;
}
