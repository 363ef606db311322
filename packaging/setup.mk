# `make setup GOAL...` first installs the system packages that those goals need: see needs.txt.

.PHONY: setup
setup:
	@:

# make brings an included file up to date before it starts on any goal, and then reads the makefiles
# afresh. So nothing is compiled before the packages are in, whatever the order of goals and the -j.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
ifndef MAKE_RESTARTS
IS_DRY_RUN := $(findstring n,$(firstword -$(MAKEFLAGS)))

include $(BUILD)/setup.done
$(BUILD)/setup.done: always
	@SYSTEM_PYTHON='$(SYSTEM_PYTHON)' sh packaging/setup.sh $(if $(IS_DRY_RUN),--dry-run) \
		$(filter-out setup,$(MAKECMDGOALS))
	@mkdir -p $(@D) && touch $@
endif
endif
