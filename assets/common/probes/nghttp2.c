// Links only against nghttp2 1.12 or later.
#include <nghttp2/nghttp2.h>

int main(void) {
  return nghttp2_session_set_local_window_size(NULL, NGHTTP2_FLAG_NONE, 0, 0);
}
