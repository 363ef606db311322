# libFuzzer on every tests/fuzz/NAME.c, under ASan and UBSan. `make -j2 fuzz` runs each for
# FUZZ_SECONDS and keeps what it learns in build/fuzz/corpus; `make fuzz-NAME` runs one.
# `make fuzz-smoke` is a short run that starts from the seeds alone, with a fixed random seed.

FUZZ_SECONDS ?= 600
SMOKE_RUNS ?= 20000
SMOKE_SECONDS ?= 20

FUZZ_NAMES := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZERS := $(addprefix $(BUILD)/fuzzers/,$(FUZZ_NAMES))
FUZZ_GOALS := $(addprefix fuzz-,$(FUZZ_NAMES))
SMOKE_GOALS := $(addprefix fuzz-smoke-,$(FUZZ_NAMES))

.PHONY: fuzz fuzz-smoke fuzzers instrumented-fuzzers $(FUZZ_GOALS) $(SMOKE_GOALS)

fuzz: $(FUZZ_GOALS)
fuzz-smoke: $(SMOKE_GOALS)

# $(call run_fuzzer,CORPUS,OPTIONS), for the target named $*. An input that fails is saved in
# build/fuzz/findings; give it to build/fuzz/fuzzers/NAME to see the failure again.
define run_fuzzer
@mkdir -p $(1) $(BUILD)/fuzz/findings
@$(BUILD)/fuzz/fuzzers/$* $(2) -timeout=25 -artifact_prefix=$(BUILD)/fuzz/findings/$*- \
	$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $(1) $(wildcard tests/fuzz/seeds/$*) \
	>$(1).log 2>&1 || { tail -n 80 $(1).log; exit 1; }
@echo "fuzz $*: $$(grep '^Done' $(1).log)"
endef

$(FUZZ_GOALS): fuzz-%: instrumented-fuzzers
	$(call run_fuzzer,$(BUILD)/fuzz/corpus/$*,-max_total_time=$(FUZZ_SECONDS))

$(SMOKE_GOALS): fuzz-smoke-%: instrumented-fuzzers
	@rm -rf $(BUILD)/fuzz/smoke/$*
	$(call run_fuzzer,$(BUILD)/fuzz/smoke/$*,-seed=1 -runs=$(SMOKE_RUNS) -max_total_time=$(SMOKE_SECONDS))

instrumented-fuzzers:
	@$(MAKE) $(call variant,fuzz) fuzzers CC=clang \
		CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link'

fuzzers: $(FUZZERS)

$(FUZZERS): $(BUILD)/fuzzers/%: $(BUILD)/linked/tests/fuzz/%.o $(CORE_OBJECTS)
	$(link_program) -fsanitize=fuzzer
