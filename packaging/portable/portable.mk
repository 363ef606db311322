# `make portable-PLATFORM` builds programs and an extension that need nothing installed, into
# build/portable/PLATFORM. zig compiles them, on Debian or Ubuntu, for every platform.

ALL_PLATFORMS := linux-x64 linux-arm64 darwin-arm64 darwin-x64
PLATFORMS ?= $(ALL_PLATFORMS)
HOST_PLATFORM := linux-$(if $(filter aarch64,$(shell uname -m)),arm64,x64)
PORTABLE := $(BUILD)/portable
ZIG_FOLDER := $(TOOLS)/zig
ZIG := $(abspath $(ZIG_FOLDER))/ziglang/zig
# zig compiles its C library anew for each set of flags, so every program gets the same.
ZIG_CFLAGS := -O2 -g0 -UNDEBUG -ffunction-sections -fdata-sections
LIBRARY_SOURCES := $(TOOLS)/library-sources

# zig's target for the programs, and then for the files that load or are loaded as a library.
TARGETS_linux-x64 := x86_64-linux-musl x86_64-linux-gnu.2.17
TARGETS_linux-arm64 := aarch64-linux-musl aarch64-linux-gnu.2.17
TARGETS_darwin-arm64 := aarch64-macos.11.0
TARGETS_darwin-x64 := x86_64-macos.11.0

LICENSE_FILES := pcre2/LICENCE expat/expat/COPYING utf8proc/LICENSE.md libmd/COPYING jsmn/LICENSE \
	util-linux/libuuid/COPYING util-linux/Documentation/licenses/COPYING.BSD-3-Clause
PORTABLE_GOALS := $(addprefix portable-,$(ALL_PLATFORMS))

.PHONY: portable $(PORTABLE_GOALS)
portable: $(addprefix portable-,$(PLATFORMS))

is_darwin = $(filter darwin-%,$*)
portable_extension = reflect.$(if $(is_darwin),dylib,so)

# $(call build_for,TARGET,FILES) runs this makefile with zig as its compiler, and copies the files.
define build_for
+@ZIG_GLOBAL_CACHE_DIR=$(abspath $(ZIG_FOLDER))/cache ZIG_LOCAL_CACHE_DIR=$(abspath $(ZIG_FOLDER))/cache \
	$(MAKE) --no-print-directory BUILD=$(PORTABLE)/$(1) TOOLS=$(TOOLS) ZIG_TARGET=$(1) \
	CC='$(ZIG) cc -target $(1)' CFLAGS='$(ZIG_CFLAGS)' \
	CC_FOR_BUILD='$(ZIG) cc -target $(firstword $(TARGETS_$(HOST_PLATFORM))) $(ZIG_CFLAGS) -s' \
	CPPFLAGS= LDFLAGS=-s EXTENSION=$(PORTABLE)/$(1)/$(portable_extension) \
	$(addprefix $(PORTABLE)/$(1)/,$(2))
@cp -p --remove-destination $(addprefix $(PORTABLE)/$(1)/,$(2)) $(PORTABLE)/$*/
endef

$(PORTABLE_GOALS): portable-%: $(PORTABLE)/THIRD-PARTY-LICENSES
	@mkdir -p $(PORTABLE)/$*
	$(call build_for,$(firstword $(TARGETS_$*)),reflect reflect-mcp)
	$(call build_for,$(lastword $(TARGETS_$*)),$(portable_extension) $(filter %-postgres,$(PROGRAMS)))
	@cp $< $(PORTABLE)/$*/

# SQLite is in the public domain. sljit, the JIT of PCRE2, has its licence in its sources.
$(PORTABLE)/THIRD-PARTY-LICENSES: $(LIBRARY_SOURCES)/fetched $(ZIG_FOLDER)/installed
	@mkdir -p $(@D)
	@{ cd $(LIBRARY_SOURCES) && tail -v -n +1 $(LICENSE_FILES) && \
		head -v -n 25 pcre2/src/sljit/sljitLir.h && head -v -n 33 util-linux/libuuid/src/gen_uuid.c && \
		cd $(dir $(ZIG)).. && tail -v -n +1 ziglang/LICENSE ziglang/lib/libc/musl/COPYRIGHT; } >$@

$(LIBRARY_SOURCES)/fetched: packaging/portable/sources.txt packaging/portable/fetch.sh | $(NODE)
	sh packaging/portable/fetch.sh $(@D)
	@touch $@

$(ZIG_FOLDER)/installed: packaging/portable/requirements.txt
	rm -rf $(@D)
	$(SYSTEM_PYTHON) -m venv $(@D)/venv
	$(@D)/venv/bin/python -m pip install --quiet --disable-pip-version-check --target $(@D) -r $<
	@touch $@
