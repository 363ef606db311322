# The test suite and the tools that it drives. `make test TESTS=tests/mcp` runs part of it.
# Other .mk files add what their tests need to `test-prerequisites`.

# Where downloaded tools live. Build variants keep this folder, and so share them.
TOOLS ?= $(BUILD)

# A Python that can load SQLite extensions: the system's can, and one from pyenv usually cannot.
ifeq ($(shell uname -s),Darwin)
SYSTEM_PYTHON ?= $(HOMEBREW_PREFIX)/bin/python3
else
SYSTEM_PYTHON ?= /usr/bin/python3
endif

VENV := $(TOOLS)/venv/installed
VENV_BIN := $(abspath $(TOOLS))/venv/bin
PYTHON := $(TOOLS)/venv/bin/python
REQUIREMENTS := $(wildcard tests/requirements*.txt)
NODE := $(TOOLS)/toolchains/node.found
RUST := $(TOOLS)/toolchains/rust.found
PINNED_NODE := $(TOOLS)/pinned-node/installed
NODE_MODULES := $(TOOLS)/node/installed
NODE_SQLITE := $(TOOLS)/node/compiled
DRIVERS := $(patsubst tests/drivers/%.c,$(BUILD)/drivers/%,$(wildcard tests/drivers/*.c))

TESTS ?= tests
TEST_JOBS ?= auto
# The tests run cargo and make themselves, which must not inherit this make's jobs and flags.
PYTEST = env $(addprefix -u ,MAKEFLAGS MFLAGS MAKELEVEL BUILD CC CFLAGS LDFLAGS) \
	TEST_BUILD=$(BUILD) $(TEST_ENVIRONMENT) $(PYTHON) -m pytest \
	--numprocesses=$(TEST_JOBS) --dist=loadgroup $(PYTEST_FLAGS)

.PHONY: test test-prerequisites test-tools drivers demo

test: test-prerequisites
	@$(PYTEST) $(TESTS)

test-prerequisites: all drivers test-tools
test-tools: $(VENV) $(NODE_MODULES) $(NODE_SQLITE) $(RUST)
drivers: $(DRIVERS)

demo: all
	@python3 fixtures/demo/demo.py

$(DRIVERS): $(BUILD)/drivers/%: $(BUILD)/linked/tests/drivers/%.o $(CORE_OBJECTS)
	$(link_program)

$(VENV): $(REQUIREMENTS)
	@$(SYSTEM_PYTHON) -c 'import sqlite3; sqlite3.Connection.enable_load_extension' 2>/dev/null || \
		{ echo "$(SYSTEM_PYTHON) cannot load SQLite extensions: set SYSTEM_PYTHON." >&2; exit 1; }
	$(SYSTEM_PYTHON) -m venv $(@D)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check $(addprefix -r ,$(REQUIREMENTS))
	@touch $@

$(NODE_MODULES): tests/package.json | $(NODE)
	@mkdir -p $(@D)
	cp $< $(@D)/package.json
	cd $(@D) && npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error
	@touch $@

# better-sqlite3's installer would download a binary or Node's headers. This compiles it against
# the headers that came with Node, and unoptimised, which is several times quicker.
$(NODE_SQLITE): $(NODE_MODULES)
	cd $(@D)/node_modules/better-sqlite3 && \
		npm_config_nodedir="$$(node -p 'path.resolve(process.execPath, "../..")')" \
		MAKEFLAGS= CFLAGS=-O0 CXXFLAGS=-O0 LDFLAGS= npm run --silent build-release >build.log 2>&1 || \
		{ cat build.log; exit 1; }
	@touch $@
