.PHONY: load
all: load
load: $(BUILD)/tunelab-load

# 1 builds TLS, and HTTP/2. By default each is built if its library links.
ifndef OPENSSL
OPENSSL := $(call links,openssl,-lssl -lcrypto)
endif
ifndef NGHTTP2
NGHTTP2 := $(call links,nghttp2,-lnghttp2)
endif

load_unused := $(if $(filter 1,$(OPENSSL)),load/tls_missing.c,load/tls.c) \
  $(if $(filter 1,$(NGHTTP2)),load/http2_missing.c,load/http2.c)
LOAD_SOURCES := $(filter-out $(load_unused),$(wildcard load/*.c)) $(COMMON)
LOAD_LIBRARIES := -pthread -lm -DHAVE_LIBURING=$(LIBURING) $(if $(filter 1,$(LIBURING)),-luring) \
  $(if $(filter 1,$(OPENSSL)),-lssl -lcrypto) $(if $(filter 1,$(NGHTTP2)),-lnghttp2)

$(eval $(call program,tunelab-load,$(LOAD_SOURCES),$(LOAD_LIBRARIES)))
$(eval $(call stamp,load-libraries,$(LOAD_LIBRARIES)))
$(BUILD)/tunelab-load: $(BUILD)/load-libraries

$(foreach unit,histogram schedule, \
  $(eval $(call unit_test,load-$(unit),$(TESTS)/load/$(unit).c load/$(unit).c,-lm)))
$(eval $(call unit_test,load-response,$(TESTS)/load/response.c load/response.c load/body.c))
$(eval $(call fuzzer,load-response,$(TESTS)/load/fuzz_response.c load/response.c load/body.c, \
  -dict=$(TESTS)/load/response.dict))
$(eval $(call fuzzer,load-pattern,$(TESTS)/load/fuzz_pattern.c \
  $(addprefix load/,pattern.c variable.c file.c) common/buffer.c common/arguments.c, \
  -dict=$(TESTS)/load/pattern.dict -max_len=300))
$(eval $(call fuzzer,load-reply,$(TESTS)/load/fuzz_reply.c \
  $(addprefix load/,reply.c cookies.c json_field.c) common/buffer.c common/fail.c, \
  -dict=$(TESTS)/load/reply.dict -max_len=300))
