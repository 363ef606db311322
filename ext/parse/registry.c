#include "parse/log.h"

/* The more particular a format's lines, the earlier it stands. */
#define FORMATS(ROW)                                                                               \
    ROW(junit)                                                                                     \
    ROW(sarif)                                                                                     \
    ROW(cargo)                                                                                     \
    ROW(go)                                                                                        \
    ROW(vitest)                                                                                    \
    ROW(jest)                                                                                      \
    ROW(pytest)                                                                                    \
    ROW(python)                                                                                    \
    ROW(maven)                                                                                     \
    ROW(tsc)                                                                                       \
    ROW(mypy)                                                                                      \
    ROW(ruff)                                                                                      \
    ROW(eslint)                                                                                    \
    ROW(gcc)                                                                                       \
    ROW(node)                                                                                      \
    ROW(generic)

#define DECLARE(name) extern const struct format name##_format;
FORMATS(DECLARE)

#define ADDRESS(name) &name##_format,
const struct format *const formats[] = {FORMATS(ADDRESS)};

const char *parser_name(size_t index) {
    return index < FORMAT_COUNT ? formats[index]->name : NULL;
}

bool parser_exists(const char *name) {
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (strcmp(formats[i]->name, name) == 0) {
            return true;
        }
    }
    return false;
}
