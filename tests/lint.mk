# `make lint` checks all C, Python and shell; `make format` rewrites what a formatter can.
# `make tidy/ext/base/span.c` runs clang-tidy on one file.

# The projects under fixtures/ are broken on purpose.
own_files = $(sort $(shell find ext host mcp cli sql tests packaging docs .ci fixtures \
	\( -path fixtures/projects -o -path 'fixtures/demo/*/*' -o -path tests/fuzz/seeds \) -prune \
	-o -type f -name '$(1)' -print 2>/dev/null))
LINTED_C = $(filter-out fixtures/%,$(call own_files,*.[ch]))
LINTED_PYTHON = $(call own_files,*.py)
LINTED_SHELL = $(call own_files,*.sh) $(call own_files,*.bash) $(wildcard .ci/run)
# Tests and their helpers need no annotations; benchmarks and scripts do.
TYPED_PYTHON = $(filter-out tests/%,$(LINTED_PYTHON)) \
	$(foreach file,$(filter tests/bench/%,$(LINTED_PYTHON)),$(if $(filter test_%,$(notdir $(file))),,$(file)))
TIDY_GOALS := $(addprefix tidy/,$(filter %.c,$(LINTED_C)))

.PHONY: lint lint-format lint-tidy lint-python lint-shell format $(TIDY_GOALS)

lint: lint-format lint-python lint-shell lint-tidy

lint-format:
	@echo "clang-format"
	@clang-format --dry-run --Werror $(LINTED_C)

lint-tidy: $(TIDY_GOALS)

$(TIDY_GOALS): tidy/%: % | $(GENERATED_INCLUDES)
	@echo "clang-tidy $<"
	@clang-tidy --quiet $< -- -std=c11 -fno-caret-diagnostics -DSQLITE_CORE $(WARNINGS) $(INCLUDES)

lint-python: $(VENV)
	@echo "ruff, mypy"
	@$(VENV_BIN)/ruff check $(LINTED_PYTHON)
	@$(VENV_BIN)/ruff format --check $(LINTED_PYTHON)
	@$(PYTHON) -m mypy $(TYPED_PYTHON)

lint-shell:
	@echo "shellcheck"
	@shellcheck $(LINTED_SHELL)

format: $(VENV)
	clang-format -i $(LINTED_C)
	$(VENV_BIN)/ruff check --quiet --select I --fix $(LINTED_PYTHON)
	$(VENV_BIN)/ruff format $(LINTED_PYTHON)
