/* Reads a line of counts in any order and wording: "2 passed, 1 failed", "Passed: 2 Failed: 1". */
#pragma once

#include "base/span.h"

enum tally_meaning {
    TALLY_NONE, /* it is something else, or settles nothing */
    TALLY_PASSED,
    TALLY_FAILED,
    TALLY_SUSPECT, /* it may be prose, or count what is only a warning */
};

struct tally {
    enum tally_meaning meaning;
    int passed; /* tests */
};

struct tally tally_read(struct span line);
