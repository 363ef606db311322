$(BUILD)/fuzzers/import: $(call linked,$(wildcard cli/sharing/*.c) \
	$(addprefix cli/people/,progress.c screen.c columns.c visit.c))

.PHONY: bench-sharing
bench-sharing: all $(VENV)
	@PYTHONPATH=tests TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/sharing.py
