// Serializes objects of strings, which is all the JSON that the routes need.
#pragma once

#include "common/buffer.h"

struct json_member {
  struct text name;
  struct text value;
};

// The most bytes that json_write can need for these members.
size_t json_bound(const struct json_member *members, size_t count);

// Writes one object at `cursor`, escaping as needed, and returns its end.
char *json_write(char *cursor, const struct json_member *members, size_t count);
