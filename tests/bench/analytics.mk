SIZES ?= 10000 100000 1000000

.PHONY: bench-analytics
bench-analytics: all $(VENV)
	@PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/analytics.py $(SIZES)
