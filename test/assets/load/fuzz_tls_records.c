// Any bytes as records of any kind, properly sealed and then cut into pieces; and as the wire.
#include "common/expect.h"
#include "load/tls_records.h"

static struct buffer wire, replies, sent, got;

static struct tls_records *open_side(struct buffer *out) {
  return tls_records_open(EVP_aes_128_gcm(), EVP_sha256(), &(struct tls_secrets){0}, out);
}

static enum tls_result read_in_pieces(struct text bytes, size_t piece) {
  struct tls_records *client = open_side(&replies);
  enum tls_result result = TLS_WAITING;
  replies.length = got.length = 0;
  for (size_t at = 0; at < bytes.length && result == TLS_WAITING; at += piece) {
    struct text received = {bytes.start + at,
                            piece < bytes.length - at ? piece : bytes.length - at};
    struct text plain;
    const char *failure;
    while ((result = tls_records_read(client, &received, &plain, &failure)) == TLS_DONE)
      buffer_append(&got, plain.start, plain.length);
    EXPECT(result != TLS_WAITING || !received.length, "every byte taken, %zu left",
           received.length);
  }
  tls_records_close(client);
  return result;
}

// Each record is given as its kind, its length, and its bytes. True if all are application data.
static bool seal(const uint8_t *data, size_t size) {
  struct tls_records *server = open_side(&wire);
  bool only_data = true;
  wire.length = sent.length = 0;
  for (size_t at = 0; at + 2 <= size && at + 2 + data[at + 1] <= size; at += 2 + data[at + 1]) {
    struct text plain = {(const char *)data + at + 2, data[at + 1]};
    tls_records_write(server, data[at], plain);
    buffer_append(&sent, plain.start, plain.length);
    only_data &= data[at] == TLS_APPLICATION_DATA;
  }
  tls_records_close(server);
  return only_data;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size)
    return 0;
  size_t piece = 1u + *data;
  read_in_pieces((struct text){(const char *)data + 1, size - 1}, piece);
  EXPECT(!got.length, "nothing from unsealed bytes, not %u", got.length);

  bool only_data = seal(data + 1, size - 1);
  enum tls_result result = read_in_pieces((struct text){wire.bytes, wire.length}, piece);
  if (only_data && sent.length)
    EXPECT(result == TLS_WAITING && text_equals((struct text){got.bytes, got.length},
                                                (struct text){sent.bytes, sent.length}),
           "the %u bytes that were sent", sent.length);
  return 0;
}
