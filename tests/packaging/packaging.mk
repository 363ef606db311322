# Tests of the packages and of a new machine, which are too heavy for `make test`.
#
# test-packages  builds the Linux packages and uses them, installed outside the checkout
# test-release   the same for a whole release, with macOS
# test-bare      runs the README's two commands in a new Debian 12; needs root

BARE_SYSTEM := $(TOOLS)/bare-debian
PACKAGE_TESTS ?= tests/packaging/packages
# `make setup release` installs none, so a release must build without one.
NO_SYSTEM_COMPILER := CC=false CC_FOR_BUILD=false PKG_CONFIG=false

.PHONY: test-packages test-release test-bare

test-packages: PLATFORMS := linux-x64 linux-arm64
test-packages test-release: all $(VENV) $(NODE_SQLITE) $(PINNED_NODE)
	@$(MAKE) --no-print-directory release PLATFORMS='$(PLATFORMS)' $(NO_SYSTEM_COMPILER)
	@TEST_PLATFORMS='$(PLATFORMS)' $(PYTEST) $(PACKAGE_TESTS)

# The plugins' tests with the real agents are in tests/agents.
test-agents-prerequisites: plugin-for-this-machine
.PHONY: plugin-for-this-machine
plugin-for-this-machine:
	@$(MAKE) --no-print-directory plugin PLATFORMS=$(HOST_PLATFORM)

test-bare: dist $(BARE_SYSTEM).made
	unshare --mount --pid --fork sh tests/packaging/bare_system.sh $(BARE_SYSTEM) $(TARBALL) \
		"make setup demo && make setup test TESTS='$(TESTS)'"

$(BARE_SYSTEM).made:
	rm -rf $(BARE_SYSTEM)
	PATH="$$PATH:/usr/sbin" debootstrap --variant=minbase --include=make bookworm $(BARE_SYSTEM) >/dev/null
	@touch $@

.PHONY: bench-packaged
bench-packaged: all portable-$(HOST_PLATFORM)
	@PYTHONPATH=tests/helpers TEST_BUILD=$(BUILD) $(SYSTEM_PYTHON) -B tests/bench/packaged_hook.py \
		$(PORTABLE)/$(HOST_PLATFORM)/reflect
