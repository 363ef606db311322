# These fuzz targets read agents' payloads and transcripts, which is the command line's code.
$(BUILD)/fuzzers/hook $(BUILD)/fuzzers/transcript: $(call linked,$(call files,cli/agents,*.c))
$(BUILD)/fuzzers/hook: $(call linked,cli/hook/event.c)
