#include "session/uuid7.h"

#include <time.h>
#include <uuid/uuid.h>

enum { LARGEST_COUNTER = 0xfff, TIME_BYTES = 6 };

void uuid7_next(struct uuid7_clock *clock, char text[UUID_TEXT_SIZE]) {
    uuid_t bytes;
    uuid_generate_random(bytes); /* also sets the variant */
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t milliseconds = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;

    if (milliseconds <= clock->milliseconds && clock->counter < LARGEST_COUNTER) {
        clock->counter++;
    } else {
        clock->milliseconds =
            milliseconds > clock->milliseconds ? milliseconds : clock->milliseconds + 1;
        clock->counter = (bytes[0] << 8 | bytes[1]) & (LARGEST_COUNTER / 2);
    }
    for (int i = 0; i < TIME_BYTES; i++) {
        bytes[i] = (unsigned char)(clock->milliseconds >> 8 * (TIME_BYTES - 1 - i));
    }
    bytes[6] = (unsigned char)(0x70 | clock->counter >> 8);
    bytes[7] = (unsigned char)clock->counter;
    uuid_unparse_lower(bytes, text);
    uuid_unparse_lower(bytes, clock->last);
}
