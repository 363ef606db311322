$(BUILD)/fuzzers/import: $(call linked,$(wildcard cli/sharing/*.c) \
	$(addprefix cli/console/,progress.c screen.c columns.c))

.PHONY: bench-sharing
bench-sharing: all $(VENV)
	@PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/sharing.py
