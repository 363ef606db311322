/* The user's personal store, which searches read beside the project's on a second connection. */
#pragma once

#include "recall/search.h"

struct personal {
    struct statements statements; /* without a connection until the store exists */
    struct sketches *sketches;
    struct error fault; /* empty unless the store could not be read when last needed */
    char path[];
};

/* A NULL path means none. */
int personal_use(struct session *session, const char *path, struct error *error);
void personal_free(struct personal *personal);

/* After a search of the project's store, the same search of the personal one. NULL after that, and
 * when the personal store is missing or cannot be read, which must not hide the project's lessons.
 */
const struct search *search_next_store(const struct search *search);
