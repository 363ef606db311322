# The embedding model: `make model` gets it for the user, and the tests keep a copy of their own.

TOOLS ?= $(BUILD)
HF_ENDPOINT ?= https://huggingface.co
MODEL_URL = $(HF_ENDPOINT)/sentence-transformers/all-MiniLM-L6-v2/resolve/main

# The model, and the files that the reference implementation reads.
MODEL_FILES := model/model.safetensors model-reference/tokenizer.json model-reference/model.onnx

.PHONY: model test-model bench-embedding

model: $(BUILD)/reflect
	$(BUILD)/reflect model

test-prerequisites: test-model
test-model: $(addprefix $(BUILD)/,$(MODEL_FILES))

bench-embedding: $(EXTENSION) $(BUILD)/drivers/embed $(TOOLS)/venv/installed test-model
	TEST_BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) tests/bench/embedding.py

$(TOOLS)/model/model.safetensors: | $(BUILD)/reflect
	REFLECT_MODEL=$(@D) $(BUILD)/reflect model

$(TOOLS)/model-reference/model.onnx: REMOTE_FOLDER := /onnx
$(TOOLS)/model-reference/model.onnx $(TOOLS)/model-reference/tokenizer.json:
	@mkdir -p $(@D)
	curl --silent --show-error --fail --location --retry 3 --output $@.part \
		$(MODEL_URL)$(REMOTE_FOLDER)/$(@F)
	@mv $@.part $@

# A build variant links to the main build's downloads.
ifneq ($(TOOLS),$(BUILD))
$(addprefix $(BUILD)/,$(MODEL_FILES)): $(BUILD)/%: | $(TOOLS)/%
	@mkdir -p $(@D)
	ln -sf $(abspath $(TOOLS)/$*) $(if $(filter model/%,$*),$(abspath $(TOOLS))/model/vocab.txt) $(@D)
endif
