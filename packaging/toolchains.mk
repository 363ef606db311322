# Debian 12's Node.js and Rust are too old for the tests, and so is the Node.js of Ubuntu 24.04.
# A rule that runs them depends on $(NODE) or $(RUST). Where the system's will not do, that
# installs one from conda-forge and links its programs into a folder on make's PATH.

CONDA_node := nodejs=22.22.3
PROGRAMS_node := node npm npx
HAS_node := npm --version && node -e 'process.exit(+(parseInt(process.versions.node) < 20))'

CONDA_rust := rust=1.95.0
PROGRAMS_rust := cargo rustc rustdoc cargo-clippy clippy-driver
HAS_rust := cargo clippy --version && [ "$$(rustc --version | cut -d . -f 2)" -ge 85 ]

export PATH := $(abspath $(TOOLS))/toolchains:$(PATH)

$(NODE) $(RUST): $(TOOLS)/toolchains/%.found:
	@mkdir -p $(@D)
	@{ $(HAS_$*); } >/dev/null 2>&1 || { $(MAKE) --no-print-directory $(TOOLS)/pinned-$*/installed && \
		ln -sf $(addprefix ../pinned-$*/bin/,$(PROGRAMS_$*)) $(@D); }
	@touch $@

# Each has a client of its own, since two of these can run at once.
$(TOOLS)/pinned-%/installed:
	rm -rf $(@D) $(@D).client
	$(SYSTEM_PYTHON) -m venv $(@D).client
	$(@D).client/bin/pip install --quiet --disable-pip-version-check py-rattler==0.28.0
	$(@D).client/bin/python packaging/conda_install.py $(abspath $(@D)) $(CONDA_$*)
	rm -r $(@D).client
	@touch $@
