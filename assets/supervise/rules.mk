$(eval $(call program,tunelab-supervise,supervise/main.c common/fail.c))

.PHONY: supervise
all: supervise
supervise: $(BUILD)/tunelab-supervise
