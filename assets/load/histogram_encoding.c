// HdrHistogram's interchange format: a header and run-length varints, in a zlib stream, in base64.
#include <stdbool.h>
#include <stdlib.h>

#include "common/fail.h"
#include "load/histogram.h"

enum {
  ENCODING_COOKIE = 0x1c849313,
  COMPRESSION_COOKIE = 0x1c849314,
  LONGEST_VARINT = 9,
  LONGEST_STORED_BLOCK = 0xffff,
  // Room for every slot and all the framing.
  CAPACITY = HISTOGRAM_SLOTS * LONGEST_VARINT + 1024,
};
#define DOUBLE_ONE UINT64_C(0x3ff0000000000000)

struct bytes {
  size_t length;
  uint8_t data[CAPACITY];
};

static void put(struct bytes *out, uint64_t big_endian, int width) {
  while (width--)
    out->data[out->length++] = (uint8_t)(big_endian >> 8 * width);
}

static void put_bytes(struct bytes *out, const uint8_t *data, size_t length) {
  while (length--)
    put(out, *data++, 1);
}

// ZigZag LEB128. Counts stay far below 2^55, from which the format's ninth byte differs.
static void put_varint(struct bytes *out, int64_t value) {
  uint64_t rest = value < 0 ? 2 * (uint64_t)-value - 1 : 2 * (uint64_t)value;
  for (; rest >= 0x80; rest >>= 7)
    put(out, rest | 0x80, 1);
  put(out, rest, 1);
}

// A negative number stands for that many empty slots.
static void put_counts(struct bytes *out, const struct histogram *histogram) {
  int64_t empty = 0;
  uint64_t seen = 0;
  for (int slot = 0; seen < histogram->total; seen += histogram->counts[slot++]) {
    if (!histogram->counts[slot]) {
      empty++;
      continue;
    }
    if (empty)
      put_varint(out, empty == 1 ? 0 : -empty);
    empty = 0;
    put_varint(out, (int64_t)histogram->counts[slot]);
  }
}

static void put_encoding(struct bytes *out, const struct bytes *counts) {
  put(out, ENCODING_COOKIE, 4);
  put(out, counts->length, 4);
  put(out, 0, 4); // index offset
  put(out, HISTOGRAM_DIGITS, 4);
  put(out, 1, 8); // lowest discernible value
  put(out, HISTOGRAM_HIGHEST, 8);
  put(out, DOUBLE_ONE, 8); // conversion ratio
  put_bytes(out, counts->data, counts->length);
}

static uint32_t adler32(const struct bytes *in) {
  uint32_t low = 1, high = 0;
  for (size_t at = 0; at < in->length; at++) {
    low = (low + in->data[at]) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

// Stored blocks are a valid zlib stream. A few kilobytes saved are not worth zlib on every host.
static void put_zlib(struct bytes *out, const struct bytes *in) {
  put(out, 0x7801, 2);
  for (size_t at = 0; at < in->length; at += LONGEST_STORED_BLOCK) {
    bool last = in->length - at <= LONGEST_STORED_BLOCK;
    uint16_t length = last ? in->length - at : LONGEST_STORED_BLOCK;
    put(out, last, 1);
    put(out, __builtin_bswap16(length), 2);
    put(out, __builtin_bswap16((uint16_t)~length), 2);
    put_bytes(out, in->data + at, length);
  }
  put(out, adler32(in), 4);
}

static char *base64(const struct bytes *in) {
  static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  char *text = allocate(in->length / 3 + 2, 4), *out = text;
  for (size_t at = 0; at < in->length; at += 3) {
    // The buffer is zero past its length.
    uint32_t group = in->data[at] << 16 | in->data[at + 1] << 8 | in->data[at + 2];
    for (size_t digit = 0; digit < 4; digit++)
      *out++ = at + digit <= in->length ? DIGITS[group >> (18 - 6 * digit) & 63] : '=';
  }
  return text;
}

char *histogram_encode(const struct histogram *histogram) {
  struct {
    struct bytes counts, encoding, zlib, framed;
  } *steps = allocate(1, sizeof *steps);
  put_counts(&steps->counts, histogram);
  put_encoding(&steps->encoding, &steps->counts);
  put_zlib(&steps->zlib, &steps->encoding);
  put(&steps->framed, COMPRESSION_COOKIE, 4);
  put(&steps->framed, steps->zlib.length, 4);
  put_bytes(&steps->framed, steps->zlib.data, steps->zlib.length);
  char *text = base64(&steps->framed);
  free(steps);
  return text;
}
