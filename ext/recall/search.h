/* What every search of the store works with. */
#pragma once

#include "base/statements.h"
#include "session/session.h"

struct search {
    struct session *session;
    struct statements *statements;
    struct arena *arena; /* holds the results; its owner checks `failed` */
    struct error *error;
};

/* The columns of reflections_fts. */
enum field { FIELD_TASK, FIELD_CRITIQUE, FIELD_LESSON, FIELD_TAGS, FIELD_TERMS, FIELD_COUNT };
