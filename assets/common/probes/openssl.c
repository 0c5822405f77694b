// Links only against OpenSSL 1.1.1 or later, the first with TLS 1.3.
#include <openssl/ssl.h>

int main(void) {
  return !SSL_CTX_set_ciphersuites(SSL_CTX_new(TLS_client_method()), "");
}
