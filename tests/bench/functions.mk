.PHONY: bench-functions
bench-functions: $(EXTENSION) $(BUILD)/drivers/rules_in_turn $(VENV)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check rapidfuzz
	PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/functions.py
