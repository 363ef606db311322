.PHONY: bench-recall
bench-recall: $(EXTENSION) $(VENV) $(BUILD)/model/model.safetensors
	PYTHONPATH=tests TEST_BUILD=$(BUILD) $(PYTHON) tests/bench/recall.py
