# The packages that carry the portable builds. All go to build/dist; PLATFORMS picks the platforms.

DIST := $(BUILD)/dist
RELEASE_TOOLS := $(TOOLS)/release-venv/installed
PACK := $(SYSTEM_PYTHON) -B packaging/packages
PORTABLE_BUILDS = $(addprefix $(PORTABLE)/,$(PLATFORMS))

.PHONY: wheel npm plugin release

wheel: portable
	@$(PACK)/wheels.py $(DIST) $(PORTABLE_BUILDS)

npm: portable | $(NODE)
	@$(PACK)/npm_packages.py $(DIST) $(PORTABLE_BUILDS)

plugin: portable portable-$(HOST_PLATFORM)
	@$(PACK)/plugins.py $(PORTABLE)/$(HOST_PLATFORM)/reflect $(DIST)/plugins $(PORTABLE_BUILDS)

release: $(RELEASE_TOOLS)
	@rm -rf $(DIST)
	@$(MAKE) --no-print-directory wheel npm plugin
	@$(dir $(RELEASE_TOOLS))bin/python -B packaging/packages/server_json.py $(DIST)/server.json
	@cd $(DIST) && sums=$$(find * -type f | sort | xargs sha256sum) && echo "$$sums" >SHA256SUMS

$(RELEASE_TOOLS): packaging/packages/requirements.txt
	$(SYSTEM_PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@
