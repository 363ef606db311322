# What a release is made of: the source tarball, a Debian package, a Homebrew formula and the site.

VERSION := $(shell sed -n 's/.*REFLECT_VERSION "\(.*\)"/\1/p' ext/base/version.h)
TARBALL := $(BUILD)/reflect-$(VERSION).tar.gz
DIST_URL ?= file://$(abspath $(TARBALL))
DEB_MAINTAINER ?= The reflect authors <maintainers@reflect.invalid>
DEB_ROOT := $(BUILD)/deb/debian/reflect
SITE_VENV := $(TOOLS)/site-venv/installed

.PHONY: dist deb formula site

dist:
	@mkdir -p $(BUILD)
	sh packaging/dist.sh $(TARBALL)

# The loader always searches the system's library folder, so `.load reflect` finds it there.
deb: all
	rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory --silent install DESTDIR=$(DEB_ROOT) PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture --query DEB_HOST_MULTIARCH) \
		ZSH_COMPLETION_DIR=/usr/share/zsh/vendor-completions
	sh packaging/deb.sh $(BUILD)/deb $(VERSION) '$(DEB_MAINTAINER)' $(BUILD)

formula: dist
	sed -e 's|@URL@|$(DIST_URL)|' \
		-e "s|@SHA256@|$$({ sha256sum || shasum -a 256; } <$(TARBALL) 2>/dev/null | cut -d ' ' -f 1)|" \
		packaging/reflect.rb.in >$(BUILD)/reflect.rb

site: $(SITE_VENV)
	NO_MKDOCS_2_WARNING=1 $(dir $(SITE_VENV))bin/python -B -m mkdocs build --strict \
		--config-file packaging/site/mkdocs.yml --site-dir "$(abspath $(BUILD))/site"

$(SITE_VENV): packaging/site/requirements.txt
	$(SYSTEM_PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@
