// The records of TLS 1.3 (RFC 8446, section 5), once OpenSSL has shaken hands. With short messages,
// SSL_read and SSL_write cost several times as much as the cipher that they call.
#pragma once

#include <openssl/evp.h>

#include "load/tls.h"

enum { TLS_LARGEST_RECORD = 16 << 10 };

enum tls_content { TLS_ALERT = 21, TLS_HANDSHAKE = 22, TLS_APPLICATION_DATA = 23 };

struct tls_secrets {
  uint8_t writing[EVP_MAX_MD_SIZE], reading[EVP_MAX_MD_SIZE];
};

struct tls_records;

// `cipher` is AES-GCM or ChaCha20-Poly1305. All that is written is appended to `out`.
struct tls_records *tls_records_open(const EVP_CIPHER *cipher, const EVP_MD *digest,
                                     const struct tls_secrets *secrets, struct buffer *out);
void tls_records_close(struct tls_records *records);

void tls_records_write(struct tls_records *records, enum tls_content content, struct text plain);

// Takes bytes off `received`, up to the end of the next record of application data. TLS_DONE gives
// that in `plain`, until the thread's next call. TLS_FAILED gives the reason in `failure`.
enum tls_result tls_records_read(struct tls_records *records, struct text *received,
                                 struct text *plain, const char **failure);
