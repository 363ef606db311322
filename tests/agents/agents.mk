# `make test-agents`: the real agent programs, pinned in package.json, against a scripted model.
# Plain `make test` leaves this folder out. Linux only, since it needs namespaces.

AGENT_PROGRAMS := $(TOOLS)/agents/installed
AGENT_TESTS ?= tests/agents

.PHONY: test-agents test-agents-prerequisites

test-agents-prerequisites: all $(VENV) $(AGENT_PROGRAMS)

test-agents: test-agents-prerequisites
	@TEST_AGENTS=$(abspath $(TOOLS))/agents/node_modules tests/agents/isolate.sh \
		$(PYTEST) $(AGENT_TESTS)

$(AGENT_PROGRAMS): tests/agents/package.json | $(NODE)
	@mkdir -p $(@D)
	cp $< $(@D)/package.json
	cd $(@D) && npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error
	@touch $@
