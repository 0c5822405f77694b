server_engines_0 := uring-missing.c
server_engines_1 := ring.c uring.c
server_libraries_1 := -luring
SERVER_HTTP := common/buffer.c $(wildcard server/http/*.c)
SERVER_SOURCES := $(sort $(COMMON) $(SERVER_HTTP) $(wildcard server/*.c)) \
  $(addprefix server/engines/,busy-poll.c connections.c epoll.c $(server_engines_$(LIBURING)))
SERVER_LIBRARIES := -DHAVE_LIBURING=$(LIBURING) -pthread $(server_libraries_$(LIBURING))

$(eval $(call program,tunelab-server,$(SERVER_SOURCES),$(SERVER_LIBRARIES)))

$(BUILD)/tunelab-server: $(BUILD)/liburing

.PHONY: server
all: server
server: $(BUILD)/tunelab-server

server_tests := $(TESTS)/server
server_core := $(SERVER_HTTP) common/fail.c $(server_tests)/portable-parser.c
$(eval $(call unit_test,server-parser,$(server_core) $(server_tests)/parser-test.c))
$(eval $(call unit_test,server-session,$(server_core) $(server_tests)/session-test.c))
$(eval $(call fuzzer,server,$(server_core) $(server_tests)/fuzz.c,-dict=$(server_tests)/fuzz.dict -max_len=20000))
ifeq ($(LIBURING),1)
$(eval $(call unit_test,input-pool,$(TESTS)/common/input_pool.c common/fail.c,-luring))
endif
