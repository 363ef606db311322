# Debian 12 and Ubuntu 24.04 have Node.js 18, which is too old for the MCP clients and the agents.
# A rule that runs node or npm depends on $(NODE), which gets a newer one if the system needs it.

NODE_VERSION := 22.22.3

export PATH := $(abspath $(dir $(NODE)))/bin:$(PATH)

$(NODE):
	@mkdir -p $(@D)
	@npm --version >/dev/null 2>&1 && node -e 'process.exit(+(parseInt(process.versions.node) < 20))' || \
		{ $(MAKE) --no-print-directory $(PINNED_NODE) && ln -sfn ../pinned-node/bin $(@D)/bin; }
	@touch $@

$(PINNED_NODE):
	rm -rf $(@D) $(@D)-installer
	$(SYSTEM_PYTHON) -m venv $(@D)-installer
	$(@D)-installer/bin/pip install --quiet --disable-pip-version-check py-rattler==0.28.0
	$(@D)-installer/bin/python packaging/conda_install.py $(abspath $(@D)) nodejs=$(NODE_VERSION)
	rm -r $(@D)-installer
	@touch $@
