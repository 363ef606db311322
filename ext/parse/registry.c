#include "parse/log.h"

/* The more particular a format's lines, the earlier it stands. */
#define FORMATS(ROW)                                                                               \
    ROW(cargo)                                                                                     \
    ROW(pytest)                                                                                    \
    ROW(tsc)                                                                                       \
    ROW(eslint)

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
