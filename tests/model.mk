# The embedding model: `make model` gets it for the user, and the tests keep a copy of their own.

HF_ENDPOINT ?= https://huggingface.co
MODEL_URL = $(HF_ENDPOINT)/sentence-transformers/all-MiniLM-L6-v2/resolve/main

# The model, and the files that the reference implementation reads.
MODEL_FILES := model.safetensors reference/tokenizer.json reference/model.onnx

.PHONY: model test-model bench-embedding

model: $(BUILD)/reflect
	$(BUILD)/reflect model

test-prerequisites: test-model
test-model: $(addprefix $(BUILD)/model/,$(MODEL_FILES))

bench-embedding: $(EXTENSION) $(BUILD)/drivers/embed test-model $(BUILD)/venv/installed
	TEST_BUILD=$(BUILD) PYTHONPATH=tests/helpers $(PYTHON) tests/bench/embedding.py

$(BUILD)/model/model.safetensors: | $(BUILD)/reflect
	REFLECT_MODEL=$(@D) $(BUILD)/reflect model

$(BUILD)/model/reference/model.onnx: REMOTE_FOLDER := /onnx
$(BUILD)/model/reference/model.onnx $(BUILD)/model/reference/tokenizer.json:
	@mkdir -p $(@D)
	curl --silent --show-error --fail --location --retry 3 --output $@.part \
		$(MODEL_URL)$(REMOTE_FOLDER)/$(@F)
	@mv $@.part $@
