// Growable bytes. All zeroes is an empty buffer that owns no memory.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Readable bytes past the end of every buffer, so that the parser may load whole vectors.
#define BUFFER_PADDING 64

struct buffer {
  char *bytes;
  uint32_t length;
  uint32_t capacity;
};

struct text {
  const char *start;
  size_t length;
};

#define TEXT(literal) ((struct text){literal, sizeof(literal) - 1})

void buffer_grow(struct buffer *buffer, size_t room);
void buffer_append(struct buffer *buffer, const char *bytes, size_t length);

// Drops bytes from the front. An emptied buffer gives its memory back.
void buffer_consume(struct buffer *buffer, size_t length);
void buffer_release(struct buffer *buffer);

// Makes room for `room` more bytes and returns where they go.
static inline char *buffer_reserve(struct buffer *buffer, size_t room) {
  if (__builtin_expect(buffer->capacity - buffer->length < room, 0))
    buffer_grow(buffer, room);
  return buffer->bytes + buffer->length;
}

// Copies into reserved room and returns the end of the copy.
static inline char *text_put(char *cursor, struct text text) {
  memcpy(cursor, text.start, text.length);
  return cursor + text.length;
}

static inline int text_equals(struct text text, struct text other) {
  return text.length == other.length && memcmp(text.start, other.start, other.length) == 0;
}
