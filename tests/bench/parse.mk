.PHONY: bench-parse
bench-parse: $(EXTENSION) $(BUILD)/drivers/log_pieces $(VENV)
	PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/parse.py
