.PHONY: bench-parse
bench-parse: $(EXTENSION) $(VENV)
	PYTHONPATH=tests TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/parse.py
