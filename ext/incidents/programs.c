#include "incidents/programs.h"

#define CARGO_OPTIONS                                                                              \
    .parser = "cargo_test", .operands = OPERANDS_TEST_NAMES,                                       \
    .ignored = "-j= --jobs= --color= --message-format= --target-dir= --test-threads= --format= "   \
               "-D= -W= -Z=",                                                                      \
    .narrowing = "-p= --package= --lib --bins --bin= --test= --doc --exclude= --skip= --exact "    \
                 "-E= -A=",                                                                        \
    .widening = "--workspace --all --all-targets --all-features --features= -F= --tests "          \
                "--include-ignored",                                                               \
    .replacing = "--target= --release --no-default-features --ignored "                            \
                 "--example= --examples --bench= --benches",                                       \
    .project_file = "--manifest-path=", .skips_tests = "--no-run --list"

#define GO_OPTIONS                                                                                 \
    .parser = "go_test", .everything = "./...",                                                    \
    .folder = "-C=", .ignored = "-count= -timeout= -p= -parallel= -coverprofile= -o=",             \
    .test_names = "-run=", .narrowing = "-short -skip=", .widening = "-race -tags=",               \
    .skips_tests = "-c -list=", .stops_early = "-failfast"

#define PACKAGE_SCRIPTS                                                                            \
    .operands = OPERANDS_TARGETS,                                                                  \
    .folder = "--prefix= --cwd= --dir= -C=", .narrowing = "--workspace= --filter= -F="

const struct dev_tool dev_tools[] = {
    {"cargo test", .pass_mark = "test result: ok. ",
     .includes = "cargo build,cargo check,cargo nextest", CARGO_OPTIONS},
    {"cargo nextest", .includes = "cargo build,cargo check", CARGO_OPTIONS},
    {"cargo build", .includes = "cargo check", .is_partial = true, CARGO_OPTIONS},
    {"cargo check", .includes = "cargo build", .is_partial = true, CARGO_OPTIONS},
    {"cargo clippy", .includes = "cargo build,cargo check", .is_partial = true, CARGO_OPTIONS},
    {"go test", .pass_mark = "ok  \t", .includes = "go build", GO_OPTIONS},
    {"go vet", .includes = "go build", .is_partial = true, GO_OPTIONS},
    {"go build", .is_partial = true, GO_OPTIONS},
    {"pytest", "pytest", .pass_mark = " passed in ", .sums_up_once = true,
     .ignored =
         "--tb= -n= --numprocesses= -p= -r= -W= -o= --color= --durations= --timeout= "
         "--junitxml= --cov-report= --basetemp= --rootdir= --dist= --capture= "
         "--cov= --cov-fail-under= --import-mode= --log-level= --log-cli-level= --junit-xml=",
     .test_names = "-k=",
     .narrowing = "-m= --deselect= --ignore= --ignore-glob= --lf --last-failed --sw --stepwise",
     .replacing = "-c=", .skips_tests = "--collect-only --co --fixtures --setup-plan",
     .stops_early = "-x --exitfirst --maxfail="},
    {"unittest", "python", .operands = OPERANDS_TEST_NAMES,
     .test_names = "-k=", .replacing = "-s= -p= -t=", .stops_early = "-f --failfast"},
    {"jest", "jest", .pass_mark = "Test Suites: ", .sums_up_once = true,
     .ignored = "--maxWorkers= -w= --reporters= --testTimeout=",
     .test_names = "-t= --testNamePattern=",
     .narrowing = "-o --onlyChanged -f --onlyFailures --changedSince= --testPathPattern= "
                  "--testPathPatterns= --testPathIgnorePatterns= --selectProjects= --shard= "
                  "--findRelatedTests",
     .replacing = "-c= --config=", .skips_tests = "--listTests", .stops_early = "-b --bail"},
    {"vitest", "vitest", .pass_mark = " Test Files ", .sums_up_once = true,
     .ignored = "--reporter= --pool= --testTimeout=", .test_names = "-t= --testNamePattern=",
     .narrowing = "--changed --project= --shard= --exclude= --dir=",
     .replacing = "-c= --config= --root=", .stops_early = "--bail="},
    {"node --test", "node", .ignored = "--test-reporter= --test-concurrency= --import=",
     .test_names = "--test-name-pattern=", .narrowing = "--test-only --test-skip-pattern="},
    {"tsc", "tsc", .ignored = "--pretty= --outDir=", .widening = "--strict",
     .narrowing = "--noCheck", .replacing = "-p= --project= -b --build --init --showConfig"},
    {"eslint", "eslint", .ignored = "--format= -f= --max-warnings= --ext= --cache-location=",
     .narrowing = "--ignore-pattern=", .replacing = "-c= --config= --rule="},
    {"mypy", "mypy", .pass_mark = "Success: no issues found", .sums_up_once = true,
     .ignored = "--cache-dir= --output= -O=", .widening = "--strict",
     .narrowing = "-p= -m= --exclude= --ignore-missing-imports --disable-error-code=",
     .replacing = "--config-file= --python-version="},
    {"ruff check", "ruff", .pass_mark = "All checks passed!", .sums_up_once = true,
     .ignored = "--output-format=", .widening = "--extend-select= --preview",
     .narrowing = "--ignore= --exclude= --exit-zero", .replacing = "--select= --config="},
    {"mvn", "maven", .operands = OPERANDS_TARGETS, .ignored = "-T=", .is_partial = true,
     .narrowing = "-pl=", .project_file = "-f= --file=", .replacing = "-P=",
     .skips_tests = "-DskipTests -Dmaven.test.skip"},
    {"make", .operands = OPERANDS_TARGETS,
     .ignored = "-j= --jobs=", .folder = "-C= --directory=", .replacing = "-f= -n --dry-run -i"},
    {"just", .operands = OPERANDS_TARGETS},
    {"npm", PACKAGE_SCRIPTS},
    {"pnpm", PACKAGE_SCRIPTS},
    {"yarn", PACKAGE_SCRIPTS},
    {"bun run", PACKAGE_SCRIPTS},
    {0},
};

const struct launcher launchers[] = {
    {"env", .ignored = "-u="},
    {"time", .ignored = "-f= -o="},
    {"timeout", .ignored = "-s= -k= --signal= --kill-after=", .operand_count = 1},
    {"nice", .ignored = "-n="},
    {"sudo", .ignored = "-u="},
    {"stdbuf", .ignored = "-i= -o= -e="},
    {"xargs", .ignored = "-n= -P= -I= -d=", .adds_operands = true},
    {"npx", .ignored = "-p= --package="},
    {"uvx", .ignored = "--from= --with= --python="},
    {"uv run", .ignored = "--with= --python= -p= --extra= --group="},
    {"conda run", .ignored = "-n= --name= -p= --prefix="},
    {.name = "nohup"},
    {.name = "exec"},
    {.name = "bunx"},
    {.name = "python -m"},
    {.name = "coverage run"},
    {.name = "poetry run"},
    {.name = "pipenv run"},
    {.name = "pdm run"},
    {.name = "bundle exec"},
    {.name = "npm exec"},
    {.name = "pnpm exec"},
    {.name = "pnpm dlx"},
    {.name = "yarn exec"},
    {"command", .needs_tool = true},
    {"hatch run", .needs_tool = true},
    {"pnpm", .needs_tool = true},
    {"yarn", .needs_tool = true},
    {0},
};

const char *const viewers[] = {
    "ls",           "cat",
    "grep",         "rg",
    "tail",         "head",
    "sed",          "find",
    "awk",          "wc",
    "sort",         "uniq",
    "cut",          "tr",
    "tee",          "less",
    "more",         "bat",
    "nl",           "tac",
    "zcat",         "zgrep",
    "egrep",        "fgrep",
    "ag",           "fd",
    "tree",         "diff",
    "cmp",          "jq",
    "stat",         "file",
    "du",           "df",
    "ps",           "pgrep",
    "which",        "type",
    "command -v",   "printenv",
    "strings",      "xxd",
    "od",           "column",
    "man",          "realpath",
    "readlink",     "journalctl",
    "dmesg",        "git log",
    "git diff",     "git show",
    "git status",   "git grep",
    "git blame",    "git branch",
    "git ls-files", "git rev-parse",
    "gh run",       "gh issue",
    "gh api",       "docker logs",
    "kubectl logs", "echo",
    "printf",       "reflect",
    "reflect-mcp",  "git stash",
    "git cat-file", "gh pr",
    "kubectl get",  NULL,
};

const char gh_actions[] = "create edit merge close reopen comment review ready checkout rerun";

const char setting_builtins[] = "export unset source .";

const char quiet_builtins[] =
    "set true false : test [ [[ pwd date sleep wait exit for fi done } popd "
    "read";

const char shell_keywords[] = "if then else elif while until do { !";

bool list_has(const char *list, char separator, struct span word) {
    for (struct span rest = span_of(list); rest.size;) {
        if (span_same(span_take_until(&rest, separator), word)) {
            return true;
        }
    }
    return false;
}
