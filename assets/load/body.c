#include "load/body.h"

const char *const BODY_KIND_NAMES[BODY_KINDS] = {"empty",      "error",      "object", "list",
                                                 "markup",     "number",     "text",   "binary",
                                                 "compressed", "unfinished", "object", "list"};

// Whether a word is part of a JSON key with nothing to report, as in "error": null. Where the kept
// text ends before that shows, the doubt goes to the server.
static bool is_empty_field(const char *word, bool is_cut) {
  static const char *const EMPTY[] = {"null", "false", "0,", "0}", "\"\"", "[]", "{}"};
  const char *rest = word;
  while (isalpha((unsigned char)*rest) || *rest == '_')
    rest++;
  size_t marks = *rest == '"' ? 1 + strspn(rest + 1, ": \t\r\n") : 0;
  const char *value = rest + marks;
  if (!*value)
    return is_cut;
  if (!memchr(rest, ':', marks))
    return false;
  for (size_t index = 0; index < sizeof EMPTY / sizeof *EMPTY; index++)
    if (strncmp(value, EMPTY[index], strnlen(value, strlen(EMPTY[index]))) == 0)
      return true;
  // An object of counters is judged by its first, as in "errors": {"rx": 0, "tx": 0}.
  const char *inner = value + 1 + strspn(value + 1, " \t\r\n");
  return *value == '{' && *inner == '"' && is_empty_field(inner + 1, is_cut);
}

static bool speaks_of_failure(const char *text, bool is_cut) {
  static const char *const WORDS[] = {"error",    "exception", "fail",      "denied",
                                      "unauthor", "forbidden", "not found", "unavailable"};
  for (size_t index = 0; index < sizeof WORDS / sizeof *WORDS; index++)
    for (const char *word = text; (word = strcasestr(word, WORDS[index])); word++)
      if (!is_empty_field(word, is_cut))
        return true;
  return false;
}

bool body_ends_with_errors(const char *bytes, size_t length) {
  enum { END_SEARCHED = 1024 };
  static const char KEY[] = "\"error";
  const char *end = bytes + length, *from = length > END_SEARCHED ? end - END_SEARCHED : bytes;
  while ((from = memmem(from, (size_t)(end - from), KEY, strlen(KEY)))) {
    from += strlen(KEY);
    char rest[6] = "";
    size_t kept = 0;
    for (const char *at = from; at < end && kept < sizeof rest - 1; at++)
      if (!isspace((unsigned char)*at))
        rest[kept++] = *at;
    bool is_message = strncmp(rest, "\":\"", 3) == 0 && rest[3] && rest[3] != '"';
    if (is_message || strncmp(rest, "\":{\"", 4) == 0 || strcmp(rest, "s\":[{") == 0)
      return true;
  }
  return false;
}

enum body_kind body_kind(const struct body *body) {
  enum { EMPTY_GZIP_BYTES = 20 };
  if (body->is_compressed && body->length)
    return body->length <= EMPTY_GZIP_BYTES && memcmp(body->start, "\x1f\x8b", 2) == 0
               ? BODY_EMPTY
               : BODY_COMPRESSED;
  char text[BODY_START_KEPT + 1] = "";
  size_t length = body->length < BODY_START_KEPT ? body->length : BODY_START_KEPT;
  memcpy(text, body->start, length);
  for (size_t at = 0; at < length; at++)
    if (iscntrl((unsigned char)text[at]) && !isspace((unsigned char)text[at]))
      return BODY_BINARY;
  const char *first = text + strspn(text, " \t\r\n");
  if (!*first)
    return BODY_EMPTY;
  if (body->has_late_errors || speaks_of_failure(first, length < body->length))
    return BODY_ERROR;
  bool is_indented = first[1] == '\n' || first[1] == '\r';
  if (*first == '{')
    return body->last != '}' ? BODY_UNFINISHED : is_indented ? BODY_INDENTED_OBJECT : BODY_OBJECT;
  if (*first == '[')
    return body->last != ']' ? BODY_UNFINISHED : is_indented ? BODY_INDENTED_LIST : BODY_LIST;
  if (*first == '<')
    return BODY_MARKUP;
  return first[strspn(first, "0123456789+-.eE\r\n")] ? BODY_TEXT : BODY_NUMBER;
}

int body_size_class(const struct body *body) {
  int bits = body->length ? 64 - __builtin_clzll(body->length) : 0;
  return bits < BODY_SIZE_CLASSES ? bits : BODY_SIZE_CLASSES - 1;
}
