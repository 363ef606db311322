.PHONY: bench-recall
bench-recall: $(EXTENSION) $(VENV) $(BUILD)/model/model.safetensors
	PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/recall.py
