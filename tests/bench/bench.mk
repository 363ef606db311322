# `make bench` measures reflect beside its peers: see docs/performance.md.
# ROWS=recall,store picks rows, and LARGEST=100000 leaves the largest store out of `growth`.

PEERS := $(TOOLS)/bench/peers
BENCH_PEERS := $(PEERS)/rust/bin/reflect-mcp $(PEERS)/mms/installed $(PEERS)/rapidfuzz.installed

.PHONY: bench bench-peers

bench: all bench-peers test-model $(BUILD)/bench/floor $(BUILD)/drivers/rules_in_turn
	@PYTHONPATH=tests/helpers:tests/bench TEST_BUILD=$(BUILD) BENCH_PEERS=$(PEERS) $(PYTHON) -m speed \
		$(if $(ROWS),--rows=$(ROWS)) $(if $(LARGEST),--largest=$(LARGEST))

bench-peers: $(BENCH_PEERS)

# It links SQLite alone, so that the cost of loading our other libraries counts against us.
$(BUILD)/bench/floor: $(BUILD)/linked/tests/bench/floor.o
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs sqlite3)

$(PEERS)/rust/bin/reflect-mcp:
	env $(addprefix -u ,MAKEFLAGS MFLAGS CC CFLAGS LDFLAGS) \
		cargo install --quiet --root $(PEERS)/rust --version =0.1.0 reflect-mcp

$(PEERS)/mms/installed: tests/bench/requirements-mms.txt
	$(SYSTEM_PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

$(PEERS)/rapidfuzz.installed: tests/bench/requirements.txt $(VENV)
	@mkdir -p $(@D)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@
