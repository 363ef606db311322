# The hook's fuzz target also reads payloads, which is the command line's code.
$(BUILD)/fuzzers/hook: $(call linked,cli/hook/event.c cli/hook/dialects.c)
