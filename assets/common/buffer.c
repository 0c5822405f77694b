#include "common/buffer.h"

#include <stdlib.h>

#include "common/fail.h"

void buffer_grow(struct buffer *buffer, size_t room) {
  size_t capacity = buffer->capacity ? buffer->capacity : 256;
  while (capacity < buffer->length + room)
    capacity *= 2;
  char *bytes = capacity <= UINT32_MAX ? realloc(buffer->bytes, capacity + BUFFER_PADDING) : NULL;
  if (!bytes)
    fail("out of memory for a buffer of %zu bytes", capacity);
  buffer->bytes = bytes;
  buffer->capacity = capacity;
}

void buffer_append(struct buffer *buffer, const char *bytes, size_t length) {
  if (length == 0)
    return;
  memcpy(buffer_reserve(buffer, length), bytes, length);
  buffer->length += length;
}

void buffer_consume(struct buffer *buffer, size_t length) {
  buffer->length -= length;
  if (buffer->length == 0)
    buffer_release(buffer);
  else if (length > 0)
    memmove(buffer->bytes, buffer->bytes + length, buffer->length);
}

void buffer_release(struct buffer *buffer) {
  free(buffer->bytes);
  *buffer = (struct buffer){0};
}
