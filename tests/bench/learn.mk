.PHONY: bench-learn
bench-learn: all $(VENV)
	PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/learn.py $(LEARN_MEGABYTES)
