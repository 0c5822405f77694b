#include "load/pattern.h"

static const struct variable *named_at(const char *at, const char *end,
                                       const struct variable *variables, int count) {
  for (int index = 0; index < count; index++) {
    struct text name = variables[index].name;
    if ((size_t)(end - at) >= name.length + 4 && memcmp(at + 2, name.start, name.length) == 0 &&
        memcmp(at + 2 + name.length, "}}", 2) == 0)
      return &variables[index];
  }
  return NULL;
}

struct piece *pattern_parse(struct text text, const struct variable *variables, int count) {
  if (!text.length)
    return NULL;
  struct buffer pieces = {0};
  const char *start = text.start, *at = start, *end = start + text.length;
  while ((at = memmem(at, (size_t)(end - at), "{{", 2))) {
    struct piece piece = {{start, (size_t)(at - start)}, named_at(at, end, variables, count)};
    if (piece.variable) {
      buffer_append(&pieces, (const char *)&piece, sizeof piece);
      start = at += piece.variable->name.length + 4;
    } else {
      at++;
    }
  }
  struct piece last = {{start, (size_t)(end - start)}, NULL};
  if (pieces.length)
    buffer_append(&pieces, (const char *)&last, sizeof last);
  return (struct piece *)pieces.bytes;
}

struct text pattern_draw(const struct piece *pattern, struct draws *draws, struct buffer *out) {
  for (out->length = 0;; pattern++) {
    buffer_append(out, pattern->text.start, pattern->text.length);
    if (!pattern->variable)
      return (struct text){out->bytes, out->length};
    variable_draw(pattern->variable, draws, out);
  }
}
