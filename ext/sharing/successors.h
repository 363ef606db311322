/* Settles which lesson supersedes which, from the claims of stores that did not know of each other.
 * The result depends only on the set of claims:
 * - Of a lesson's successors, the greatest id stands, which for UUIDv7 is the latest.
 * - In a cycle, the lesson with the greatest id has no successor.
 * - Of the lessons that claims connect, one stays live: the one that the least id leads to. It
 *   outranks any other that has no successor. */
#pragma once

#include "base/json.h"

struct succession {
    const char *id;
    struct succession *successor; /* NULL for the one that stays live */
    bool is_outranked;

    struct succession *family; /* leads to the least id among the connected lessons */
    const struct succession *reached_from;
    struct succession *head;
};

/* `claims` is an array of [id, successor or null]. Gives every lesson named, sorted by id. The
 * arena remembers a failed allocation. */
size_t successors_settle(struct arena *arena, const struct json *claims,
                         struct succession **lessons);
