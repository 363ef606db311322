$(BUILD)/fuzzers/import: $(call linked,$(wildcard cli/sharing/*.c) \
	cli/people/progress.c cli/people/screen.c)

.PHONY: bench-sharing
bench-sharing: all $(VENV)
	@PYTHONPATH=tests TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/sharing.py
