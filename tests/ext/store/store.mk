# `make store-fixture` dumps a small store as fixtures/stores/VERSION.sql, for later versions to
# open. Run it when a format is released, and never again for that format.

.PHONY: store-fixture

store-fixture: $(EXTENSION)
	@rm -f $(BUILD)/fixture.db*
	@version=$$(sqlite3 -init /dev/null -bail $(BUILD)/fixture.db '.load $(EXTENSION)' \
		'PRAGMA trusted_schema = ON' '.read fixtures/stores/seed.sql') && \
	sqlite3 -init /dev/null $(BUILD)/fixture.db .dump >fixtures/stores/$$version.sql && \
	echo "wrote fixtures/stores/$$version.sql"

$(BUILD)/fuzzers/jsonrpc: $(call linked,$(filter-out mcp/main.c,$(SERVER_SOURCES)))
