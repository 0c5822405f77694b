// Composes responses. Only the date is kept from one to the next, as TechEmpower's rules allow.
#pragma once

#include <stdbool.h>
#include <time.h>

#include "common/buffer.h"

// What the request asked of its response, whatever the route.
struct manner {
  bool omits_body;
  bool closes;
  // HTTP/1.0 clients assume a close unless told otherwise.
  bool confirms_keep_alive;
};

struct response {
  struct text status;
  struct text type;
  struct text body;
};

#define DATE_LENGTH (sizeof "Thu, 01 Jan 1970 00:00:00 GMT" - 1)
extern char response_date[DATE_LENGTH + 1];

// Cheap when the second has not changed.
void response_set_time(time_t now);

static inline char *put_decimal(char *cursor, size_t number) {
  char *end = cursor + 1;
  for (size_t rest = number; rest >= 10; rest /= 10)
    end++;
  for (char *digit = end; digit > cursor; number /= 10)
    *--digit = '0' + number % 10;
  return end;
}

// Inline, so that each route's copies have sizes known to the compiler.
static inline void response_write(struct buffer *output, struct response response,
                                  struct manner manner) {
  enum { FIXED_TEXT_BOUND = 160 };
  size_t bound = response.status.length + response.type.length + response.body.length;
  char *cursor = buffer_reserve(output, bound + FIXED_TEXT_BOUND);
  cursor = text_put(cursor, TEXT("HTTP/1.1 "));
  cursor = text_put(cursor, response.status);
  cursor = text_put(cursor, TEXT("\r\nServer: T\r\nDate: "));
  cursor = text_put(cursor, (struct text){response_date, DATE_LENGTH});
  cursor = text_put(cursor, TEXT("\r\nContent-Type: "));
  cursor = text_put(cursor, response.type);
  cursor = text_put(cursor, TEXT("\r\nContent-Length: "));
  cursor = put_decimal(cursor, response.body.length);
  if (manner.closes)
    cursor = text_put(cursor, TEXT("\r\nConnection: close"));
  else if (manner.confirms_keep_alive)
    cursor = text_put(cursor, TEXT("\r\nConnection: keep-alive"));
  cursor = text_put(cursor, TEXT("\r\n\r\n"));
  if (!manner.omits_body)
    cursor = text_put(cursor, response.body);
  output->length = cursor - output->bytes;
}
