.PHONY: bench-redaction
bench-redaction: $(EXTENSION) $(VENV)
	PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/redaction.py
