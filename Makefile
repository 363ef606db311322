# Builds the extension and the programs. Tests, benchmarks and packages are in the .mk files
# included at the end. Everything made goes under $(BUILD).

BUILD ?= build
CFLAGS ?= -O2 -g
# For the one program that the build runs, when CC makes programs for another machine.
CC_FOR_BUILD ?= cc
PACKAGES := libpcre2-8 expat libutf8proc
PROGRAM_PACKAGES := sqlite3 libmd
# The hook starts after every command of an agent, and loading shared libraries would be a third of
# its start-up. So the programs take each library's archive where the system has one.
LINK_STATICALLY ?= yes

ifeq ($(shell uname -s),Darwin)
HOMEBREW_PREFIX ?= $(shell brew --prefix)
# Homebrew keeps these out of the usual places, and make does not export to $(shell).
KEGS := $(subst : ,:,$(patsubst %,$(HOMEBREW_PREFIX)/opt/%/lib/pkgconfig:,sqlite expat libpq))
PKG_CONFIG ?= PKG_CONFIG_PATH='$(KEGS)$(PKG_CONFIG_PATH)' pkg-config
PLATFORM_CPPFLAGS := -I$(HOMEBREW_PREFIX)/include
EXTENSION := $(BUILD)/reflect.dylib
SHARED := -dynamiclib
SYSTEM_LIBS := -liconv
else
PKG_CONFIG ?= pkg-config
PACKAGES += uuid
EXTENSION := $(BUILD)/reflect.so
SHARED := -shared -Wl,-soname,reflect.so -Wl,--no-undefined
SYSTEM_LIBS := -lm
endif

# Deferred, so that `make setup demo` asks pkg-config only after the packages are installed.
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
LIBRARY_INCLUDES = $(PLATFORM_CPPFLAGS) \
	$(shell $(PKG_CONFIG) --cflags $(PACKAGES) $(PROGRAM_PACKAGES) libpq)
INCLUDES = -D_GNU_SOURCE -I. -Iext -Imcp -Icli -I$(BUILD)/generated $(LIBRARY_INCLUDES) $(CPPFLAGS)
COMPILE = $(CC) -std=c11 $(WARNINGS) $(INCLUDES) $(CFLAGS) -MMD -MP

shared_library = $(shell $(PKG_CONFIG) --libs $(1))
archive = $(wildcard $(patsubst -l%,$(shell $(PKG_CONFIG) --variable=libdir $(1))/lib%.a, \
	$(firstword $(shell $(PKG_CONFIG) --libs-only-l $(1)))))
library = $(or $(if $(filter yes,$(LINK_STATICALLY)),$(call archive,$(1))),$(call shared_library,$(1)))
EXTENSION_LIBS = $(call shared_library,$(PACKAGES)) $(SYSTEM_LIBS) $(LDLIBS)
PROGRAM_LIBS = $(foreach name,$(PROGRAM_PACKAGES) $(PACKAGES),$(call library,$(name))) \
	$(SYSTEM_LIBS) $(LDLIBS)
POSTGRES_LIBS = $(call shared_library,libpq) $(LDLIBS)

define link_program
@mkdir -p $(@D)
@echo "LD $@"
@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PROGRAM_LIBS)
endef

files = $(sort $(shell find $(1) -name '$(2)'))
EMBEDDED_FILES := $(call files,sql,*.sql) $(call files,sql,*.toml) $(call files,cli,*.html) \
	$(call files,cli,*.js)
EXTENSION_SOURCES := $(call files,ext,*.c) $(BUILD)/generated/embedded.c
HOST_SOURCES := $(call files,host,*.c)
SERVER_SOURCES := $(wildcard mcp/*.c)
POSTGRES_SOURCES := $(wildcard cli/postgres/*.c)
CLI_SOURCES := $(filter-out $(POSTGRES_SOURCES),$(call files,cli,*.c))
GENERATED_INCLUDES := $(BUILD)/generated/bindings.inc $(BUILD)/generated/commands.inc \
	$(BUILD)/generated/checks.inc $(BUILD)/generated/literals.inc

# The extension's sources are compiled twice: against the host's table of SQLite functions for the
# loadable file, and against the library itself for the programs.
loadable = $(patsubst %.c,$(BUILD)/loadable/%.o,$(1))
linked = $(patsubst %.c,$(BUILD)/linked/%.o,$(1))
CORE_OBJECTS := $(call linked,$(EXTENSION_SOURCES) $(HOST_SOURCES))
PROGRAMS := reflect reflect-mcp $(if $(POSTGRES_SOURCES),reflect-postgres)
PRODUCTS := $(EXTENSION) $(addprefix $(BUILD)/,$(PROGRAMS))

.PHONY: all clean always
.DELETE_ON_ERROR:
all: $(PRODUCTS)

$(EXTENSION): $(call loadable,$(EXTENSION_SOURCES))
	@echo "LD $@"
	@$(CC) $(SHARED) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(EXTENSION_LIBS)

$(BUILD)/reflect-mcp: $(call linked,$(SERVER_SOURCES)) $(CORE_OBJECTS)
	$(link_program)

$(BUILD)/reflect: $(call linked,$(CLI_SOURCES)) $(CORE_OBJECTS)
	$(link_program)

# libpq brings twenty libraries with it, so only this program links it.
$(BUILD)/reflect-postgres: PROGRAM_LIBS = $(POSTGRES_LIBS)
$(BUILD)/reflect-postgres: $(call linked,$(POSTGRES_SOURCES))
	$(link_program)

$(BUILD)/loadable/%.o: %.c | $(GENERATED_INCLUDES)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -fPIC -fvisibility=hidden -c -o $@ $<

$(BUILD)/linked/%.o: %.c | $(GENERATED_INCLUDES)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -DSQLITE_CORE -c -o $@ $<

$(BUILD)/generated/embedded.c: sql/embed.sh $(EMBEDDED_FILES) $(BUILD)/generated/embedded.list
	@sh sql/embed.sh $(EMBEDDED_FILES) >$@

$(BUILD)/generated/derive_literals: sql/derive_literals.c ext/parse/data/literals.c \
		ext/classify/rule_list.c ext/base/span.c ext/parse/data/literals.h ext/base/span.h
	@mkdir -p $(@D)
	@$(CC_FOR_BUILD) -std=c11 -D_GNU_SOURCE -Iext -o $@ $(filter %.c,$^)

$(BUILD)/generated/literals.inc: $(BUILD)/generated/derive_literals $(call files,sql/formats,*.toml)
	@cat $(filter %.toml,$^) | $< >$@.new && LC_ALL=C sort -u $@.new >$@ && rm $@.new

# Writes one line for each word, and leaves the file's date alone when nothing changed.
define write_list
@mkdir -p $(@D)
@printf '%s\n' $(1) | cmp -s - $@ || printf '%s\n' $(1) >$@
endef
registry = $(foreach file,$(sort $(wildcard $(1)/*.c)),'ENTRY($(basename $(notdir $(file))))')

$(BUILD)/generated/embedded.list: always
	$(call write_list,$(EMBEDDED_FILES))

$(BUILD)/generated/bindings.inc: always
	$(call write_list,$(call registry,ext/bindings))

$(BUILD)/generated/commands.inc: always
	$(call write_list,$(call registry,cli/commands))

$(BUILD)/generated/checks.inc: always
	$(call write_list,$(call registry,cli/checks))

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/loadable $(BUILD)/linked -name '*.d' 2>/dev/null)

# These come first, because the others use their variables.
FIRST_MAKEFILES := tests/tests.mk packaging/portable/portable.mk
include $(FIRST_MAKEFILES)
include $(filter-out $(FIRST_MAKEFILES),$(call files,packaging tests,*.mk))
