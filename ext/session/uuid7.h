/* Version 7 UUIDs (RFC 9562) that rise strictly for one clock. */
#pragma once

#include <stdint.h>

enum { UUID_TEXT_SIZE = 37 };

/* Starts as {0}. */
struct uuid7_clock {
    uint64_t milliseconds;
    unsigned counter;
    char last[UUID_TEXT_SIZE]; /* empty before the first */
};

void uuid7_next(struct uuid7_clock *clock, char text[UUID_TEXT_SIZE]);
