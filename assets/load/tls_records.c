#include "load/tls_records.h"

#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/ssl.h>

#include "common/fail.h"

enum { HEADER = 5, NONCE = 12, TAG = 16, LARGEST_SEALED = TLS_LARGEST_RECORD + 256 };
enum { MESSAGE_HEADER = 4, LARGEST_MESSAGE = 256 << 10 };

struct direction {
  EVP_CIPHER_CTX *context;
  uint64_t sequence;
  uint8_t iv[NONCE], secret[EVP_MAX_MD_SIZE];
};

struct tls_records {
  struct direction writing, reading;
  const EVP_MD *digest;
  struct buffer *out;
  // The beginnings of a record, and of a handshake message, that have not arrived whole.
  struct buffer record, message;
};

static void check(bool succeeded) {
  if (!succeeded)
    fail("OpenSSL cannot use its cipher: %s", ERR_error_string(ERR_get_error(), NULL));
}

// HKDF-Expand-Label, for no more bytes than one digest has.
static void derive(const EVP_MD *digest, const uint8_t *secret, const char *label, int length,
                   uint8_t *derived) {
  uint8_t info[32] = {0, (uint8_t)length, (uint8_t)strlen(label)}, whole[EVP_MAX_MD_SIZE];
  memcpy(info + 3, label, info[2]);
  info[3 + info[2] + 1] = 1;
  check(HMAC(digest, secret, EVP_MD_size(digest), info, 3u + info[2] + 2, whole, NULL));
  memcpy(derived, whole, (size_t)length);
}

static void set_keys(struct direction *direction, const EVP_MD *digest) {
  uint8_t key[EVP_MAX_KEY_LENGTH];
  derive(digest, direction->secret, "tls13 key", EVP_CIPHER_CTX_key_length(direction->context),
         key);
  derive(digest, direction->secret, "tls13 iv", NONCE, direction->iv);
  check(EVP_CipherInit_ex(direction->context, NULL, NULL, key, NULL, -1));
  direction->sequence = 0;
}

static void update_keys(struct direction *direction, const EVP_MD *digest) {
  derive(digest, direction->secret, "tls13 traffic upd", EVP_MD_size(digest), direction->secret);
  set_keys(direction, digest);
}

struct tls_records *tls_records_open(const EVP_CIPHER *cipher, const EVP_MD *digest,
                                     const struct tls_secrets *secrets, struct buffer *out) {
  struct tls_records *records = allocate(1, sizeof *records);
  records->digest = digest;
  records->out = out;
  for (int writes = 0; writes <= 1; writes++) {
    struct direction *direction = writes ? &records->writing : &records->reading;
    memcpy(direction->secret, writes ? secrets->writing : secrets->reading, EVP_MAX_MD_SIZE);
    direction->context = EVP_CIPHER_CTX_new();
    check(direction->context &&
          EVP_CipherInit_ex(direction->context, cipher, NULL, NULL, NULL, writes));
    set_keys(direction, digest);
  }
  return records;
}

void tls_records_close(struct tls_records *records) {
  EVP_CIPHER_CTX_free(records->writing.context);
  EVP_CIPHER_CTX_free(records->reading.context);
  buffer_release(&records->record);
  buffer_release(&records->message);
  free(records);
}

// Runs the cipher over the `length` bytes that follow the record's header.
static void run_cipher(struct direction *direction, const uint8_t *record, int length,
                       uint8_t *into) {
  uint8_t nonce[NONCE];
  memcpy(nonce, direction->iv, NONCE);
  for (int byte = 0; byte < 8; byte++)
    nonce[NONCE - 1 - byte] ^= (uint8_t)(direction->sequence >> 8 * byte);
  direction->sequence++;
  check(EVP_CipherInit_ex(direction->context, NULL, NULL, NULL, nonce, -1) &&
        EVP_CipherUpdate(direction->context, NULL, &(int){0}, record, HEADER) &&
        EVP_CipherUpdate(direction->context, into, &(int){0}, record + HEADER, length));
}

void tls_records_write(struct tls_records *records, enum tls_content content, struct text plain) {
  for (size_t at = 0; at < plain.length; at += TLS_LARGEST_RECORD) {
    int part = plain.length - at < TLS_LARGEST_RECORD ? plain.length - at : TLS_LARGEST_RECORD;
    int sealed = part + 1 + TAG;
    uint8_t *record = (uint8_t *)buffer_reserve(records->out, HEADER + sealed);
    uint8_t *body = record + HEADER, *tag = body + part + 1;
    memcpy(record, (uint8_t[HEADER]){TLS_APPLICATION_DATA, 3, 3, sealed >> 8, sealed}, HEADER);
    memcpy(body, plain.start + at, part);
    body[part] = content;
    run_cipher(&records->writing, record, part + 1, body);
    check(EVP_CipherFinal_ex(records->writing.context, tag, &(int){0}) &&
          EVP_CIPHER_CTX_ctrl(records->writing.context, EVP_CTRL_AEAD_GET_TAG, TAG, tag) > 0);
    records->out->length += HEADER + sealed;
  }
}

static size_t record_size(const char *start, size_t known) {
  return known < HEADER ? HEADER : HEADER + ((uint8_t)start[3] << 8 | (uint8_t)start[4]);
}

// The next whole record, or nothing. One that arrived in one piece is not copied.
static struct text take_record(struct buffer *begun, struct text *received) {
  while (received->length) {
    size_t size = record_size(received->start, received->length);
    if (!begun->length && size <= received->length) {
      *received = (struct text){received->start + size, received->length - size};
      return (struct text){received->start - size, size};
    }
    size_t missing = record_size(begun->bytes, begun->length) - begun->length;
    size_t taken = missing < received->length ? missing : received->length;
    buffer_append(begun, received->start, taken);
    *received = (struct text){received->start + taken, received->length - taken};
    if (begun->length == record_size(begun->bytes, begun->length)) {
      struct text whole = {begun->bytes, begun->length};
      begun->length = 0;
      return whole;
    }
  }
  return (struct text){0};
}

// Gives what kind of content the record has, or 0 if it is damaged.
static int unseal(struct direction *reading, struct text record, struct text *plain) {
  static _Thread_local uint8_t opened[LARGEST_SEALED];
  int length = (int)record.length - HEADER - TAG;
  if (*record.start != TLS_APPLICATION_DATA || length < 1 || length + TAG > LARGEST_SEALED)
    return 0;
  run_cipher(reading, (const uint8_t *)record.start, length, opened);
  char *tag = (char *)record.start + HEADER + length;
  check(EVP_CIPHER_CTX_ctrl(reading->context, EVP_CTRL_AEAD_SET_TAG, TAG, tag) > 0);
  if (EVP_CipherFinal_ex(reading->context, opened + length, &(int){0}) <= 0)
    return 0;
  while (length > 1 && !opened[length - 1])
    length--;
  *plain = (struct text){(char *)opened, (size_t)length - 1};
  return opened[length - 1];
}

// After the handshake a server may send tickets, which are not used, and may change its keys.
static bool read_messages(struct tls_records *records, struct text bytes) {
  struct buffer *message = &records->message;
  buffer_append(message, bytes.start, bytes.length);
  while (message->length >= MESSAGE_HEADER) {
    const uint8_t *start = (uint8_t *)message->bytes;
    size_t size = MESSAGE_HEADER + (start[1] << 16 | start[2] << 8 | start[3]);
    if (size > message->length)
      return size <= LARGEST_MESSAGE;
    if (*start == SSL3_MT_KEY_UPDATE && size == MESSAGE_HEADER + 1) {
      update_keys(&records->reading, records->digest);
      if (start[MESSAGE_HEADER] == SSL_KEY_UPDATE_REQUESTED) {
        const char reply[] = {SSL3_MT_KEY_UPDATE, 0, 0, 1, SSL_KEY_UPDATE_NOT_REQUESTED};
        tls_records_write(records, TLS_HANDSHAKE, (struct text){reply, sizeof reply});
        update_keys(&records->writing, records->digest);
      }
    } else if (*start != SSL3_MT_NEWSESSION_TICKET) {
      return false;
    }
    buffer_consume(message, size);
  }
  return true;
}

enum tls_result tls_records_read(struct tls_records *records, struct text *received,
                                 struct text *plain, const char **failure) {
  for (struct text record; (record = take_record(&records->record, received)).length;) {
    int content = unseal(&records->reading, record, plain);
    bool is_alert = content == TLS_ALERT && plain->length == 2;
    int alert = is_alert ? (uint8_t)plain->start[1] : -1;
    if (content == TLS_APPLICATION_DATA && plain->length)
      return TLS_DONE;
    if (alert == SSL_AD_CLOSE_NOTIFY)
      return TLS_CLOSED;
    if (content == TLS_APPLICATION_DATA || alert == SSL_AD_USER_CANCELLED ||
        (content == TLS_HANDSHAKE && read_messages(records, *plain)))
      continue;
    *failure = is_alert
                   ? ERR_reason_error_string(ERR_PACK(ERR_LIB_SSL, 0, SSL_AD_REASON_OFFSET + alert))
                   : "the server sent a record that is damaged or unexpected";
    return TLS_FAILED;
  }
  return TLS_WAITING;
}
