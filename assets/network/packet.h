// What the parts of tunelab-network share.
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/clock.h"

enum { LARGEST_PACKET = 65536 };

union address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
};

struct ends {
  union address client, server;
  bool is_v6;
  int mtu;
};

// Without its IP header. One of TCP may hold several segments, as after GRO.
struct packet {
  struct packet *next;
  bool is_tcp;
  int segments;
  int64_t arrived, queued_for, due;
  size_t length;
  _Alignas(4) uint8_t bytes[];
};

static inline size_t ip_header_size(const struct ends *ends) {
  return ends->is_v6 ? 40 : 20;
}

// The ones' complement sum of 16-bit words, added to `sum`.
static inline uint16_t checksum_add(uint32_t sum, const void *start, size_t length) {
  for (const uint8_t *byte = start; length >= 2; byte += 2, length -= 2)
    sum += (uint32_t)(byte[0] << 8 | byte[1]);
  while (sum >> 16)
    sum = (sum & 0xffff) + (sum >> 16);
  return (uint16_t)sum;
}
