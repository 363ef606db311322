# make install and make uninstall.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
BASH_COMPLETION_DIR ?= $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(PREFIX)/share/zsh/site-functions

# The loader's cache belongs to root, and a staged install leaves it to the package manager.
LDCONFIG ?= $(if $(DESTDIR),,$(if $(filter 0,$(shell id -u)),$(wildcard /sbin/ldconfig)))

EXTENSION_NAME := $(notdir $(EXTENSION))

.PHONY: install uninstall

# ldconfig reads only files named lib*, and enters each under its soname. So libreflect.so, whose
# soname is reflect.so, is what lets a bare `.load reflect` work.
install: all
	umask 022 && mkdir -p "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(LIBDIR)" "$(DESTDIR)$(INCLUDEDIR)" \
		"$(DESTDIR)$(MANDIR)/man1" "$(DESTDIR)$(BASH_COMPLETION_DIR)" \
		"$(DESTDIR)$(ZSH_COMPLETION_DIR)"
	install -m 755 $(addprefix $(BUILD)/,$(PROGRAMS)) "$(DESTDIR)$(BINDIR)"
	install -m 644 $(EXTENSION) "$(DESTDIR)$(LIBDIR)/lib$(EXTENSION_NAME)"
	ln -sf lib$(EXTENSION_NAME) "$(DESTDIR)$(LIBDIR)/$(EXTENSION_NAME)"
	install -m 644 ext/reflect.h "$(DESTDIR)$(INCLUDEDIR)"
	umask 022 && sh packaging/manual.sh $(BUILD)/reflect >"$(DESTDIR)$(MANDIR)/man1/reflect.1"
	ln -sf reflect.1 "$(DESTDIR)$(MANDIR)/man1/reflect-mcp.1"
	install -m 644 packaging/completion/reflect.bash "$(DESTDIR)$(BASH_COMPLETION_DIR)/reflect"
	install -m 644 packaging/completion/reflect.zsh "$(DESTDIR)$(ZSH_COMPLETION_DIR)/_reflect"
	$(LDCONFIG)

uninstall:
	rm -f $(foreach name,$(PROGRAMS),"$(DESTDIR)$(BINDIR)/$(name)") \
		"$(DESTDIR)$(LIBDIR)/lib$(EXTENSION_NAME)" "$(DESTDIR)$(LIBDIR)/$(EXTENSION_NAME)" \
		"$(DESTDIR)$(INCLUDEDIR)/reflect.h" \
		"$(DESTDIR)$(MANDIR)/man1/reflect.1" "$(DESTDIR)$(MANDIR)/man1/reflect-mcp.1" \
		"$(DESTDIR)$(BASH_COMPLETION_DIR)/reflect" "$(DESTDIR)$(ZSH_COMPLETION_DIR)/_reflect"
	$(LDCONFIG)
