# Captures fixtures/logs again from the real tools, which it installs under $(BUILD).
# `make fixtures ONLY=pytest/` limits it to the cases whose names contain that text.

.PHONY: fixtures
fixtures:
	python3 -m fixtures.capture --tools $(BUILD)/fixture-tools $(ONLY)
