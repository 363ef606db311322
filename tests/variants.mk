# The suite against other builds: sanitized, counting coverage, and by compiler and SQLite version.
# Each is this makefile run again with BUILD set to a folder inside the usual one.

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
LEAST_COVERAGE := 90
COMPILERS := gcc clang
NEWEST_SQLITE := $(TOOLS)/newest-sqlite

# $(call variant,NAME): the arguments that make build into $(BUILD)/NAME.
variant = --no-print-directory BUILD=$(BUILD)/$(1) TOOLS=$(TOOLS)
VARIANT_TESTS = -p variant_plugin -m "not plain_build" $(PYTEST_FLAGS)
VARIANT_FOLDERS := $(addprefix $(BUILD)/,sanitize coverage $(COMPILERS))

.PHONY: test-sanitize coverage test-matrix $(VARIANT_FOLDERS) $(addprefix test-matrix-,$(COMPILERS))

# Tests look for the tools inside the build that they test.
$(VARIANT_FOLDERS): test-prerequisites
	@mkdir -p $@
	@for tool in venv node model; do ln -sfn $(abspath $(TOOLS))/$$tool $@/$$tool; done

# The runtime is a shared library, so that Python and the sqlite3 shell can preload it. Reports go
# to files, since a test may not look at a child's exit status, and the hook's is always 0.
ASAN_RUNTIME = $(shell clang -print-file-name=libclang_rt.asan-$$(uname -m).so)
SANITIZER_REPORTS := $(abspath $(BUILD))/sanitize/reports
test-sanitize: $(BUILD)/sanitize
	@rm -rf $(SANITIZER_REPORTS) && mkdir $(SANITIZER_REPORTS)
	@$(MAKE) $(call variant,sanitize) test CC=clang CFLAGS='-O1 -g $(SANITIZERS)' \
		LDFLAGS='-shared-libasan -Wl,-rpath,$(dir $(ASAN_RUNTIME))' \
		PYTEST_FLAGS='$(VARIANT_TESTS) --sanitizer-reports=$(SANITIZER_REPORTS)' \
		TEST_ENVIRONMENT='LD_PRELOAD=$(ASAN_RUNTIME) \
			ASAN_OPTIONS=detect_leaks=0:log_path=$(SANITIZER_REPORTS)/python'; \
	status=$$?; \
	for report in $(SANITIZER_REPORTS)/*; do \
		if [ -f "$$report" ]; then echo "$$report:"; head -n 60 "$$report"; status=1; fi; \
	done; \
	exit $$status

# With nodelete the extension writes its counts once, not each time a connection closes.
coverage: $(BUILD)/coverage
	@find $< -name '*.gcda' -delete
	@$(MAKE) $(call variant,coverage) test CC=gcc CFLAGS='-Og -g --coverage' \
		LDFLAGS=-Wl,-z,nodelete PYTEST_FLAGS='$(VARIANT_TESTS)'
	@mkdir -p $</html
	$(PYTHON) -m gcovr --root . --filter ext/ --filter host/ --filter mcp/ \
		--fail-under-line $(LEAST_COVERAGE) \
		--merge-lines --gcov-ignore-parse-errors=suspicious_hits.warn \
		--html-details $</html/index.html \
		--txt $</lines.txt --print-summary $</loadable $</linked

test-matrix: $(addprefix test-matrix-,$(COMPILERS))

# $(call test_extension,COMPILER,SQLITE VERSION,ENVIRONMENT)
test_extension = $(call variant,$(1)) test CC=$(1) CFLAGS='-O2 -Werror' LINK_STATICALLY=no \
	TEST_ENVIRONMENT='$(3)' \
	PYTEST_FLAGS='$(VARIANT_TESTS) --extension-only --sqlite-version=$(strip $(2))'
ON_NEWEST_SQLITE = LD_LIBRARY_PATH=$(abspath $(NEWEST_SQLITE))/lib \
	PATH="$(abspath $(NEWEST_SQLITE))/bin:$(PATH)"

$(addprefix test-matrix-,$(COMPILERS)): test-matrix-%: $(BUILD)/% $(NEWEST_SQLITE)/version
	@$(MAKE) $(call test_extension,$*,$(shell pkg-config --modversion sqlite3))
	@$(MAKE) $(call test_extension,$*,$(shell cat $(NEWEST_SQLITE)/version),$(ON_NEWEST_SQLITE))

# Only SQLite is taken out of the environment, so that no other library of it hides the system's.
$(NEWEST_SQLITE)/version:
	rm -rf $(@D) && mkdir -p $(@D)/bin $(@D)/lib
	micromamba create --quiet --yes --prefix $(abspath $(@D))/conda --channel conda-forge sqlite
	ln -s ../conda/bin/sqlite3 $(@D)/bin/
	cd $(@D)/lib && for library in ../conda/lib/libsqlite3.so.0 ../conda/lib/libicu*.so.*; do \
		if [ -e $$library ]; then ln -s $$library .; fi; \
	done
	$(@D)/bin/sqlite3 :memory: 'SELECT sqlite_version()' >$@
