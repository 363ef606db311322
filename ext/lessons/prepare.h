/* Works out everything that storing a lesson writes. It writes nothing itself: the triggers of
 * sql/schema/lessons.sql do, so that a write is one atomic statement. */
#pragma once

#include "lessons/signals.h"
#include "recall/vectors.h"

enum { MAX_FIELD_SIZE = 256 * 1024, MAX_DRAFT_SIZE = 4 * 1024 * 1024, MAX_NAME_SIZE = 4096 };

/* In the order of reflect_prepare_lesson's arguments. */
enum lesson_input {
    INPUT_ID,
    INPUT_TASK,
    INPUT_CRITIQUE,
    INPUT_LESSON,
    INPUT_OUTCOME,
    INPUT_TAGS,
    INPUT_DRAFT,
    INPUT_SIGNALS,
    INPUT_SUPERSEDES,
    INPUT_PATTERN_ID,
    INPUT_PROJECT,
    INPUT_CREATED_AT,
    INPUT_COUNT,
};

struct prepared_lesson {
    struct span values[INPUT_COUNT]; /* checked, redacted and with defaults filled in */
    struct span lesson_id;           /* differs from the id given for a duplicate */
    struct span errors;              /* JSON: what the lesson is tied to */
    struct span terms;
    struct span similar; /* JSON */
    int64_t wording_key;
    bool is_at_home;
    bool has_vector;
    struct vector vector;
};

enum lesson_purpose {
    PURPOSE_WRITE,
    PURPOSE_IMPORT, /* kept apart from lessons that it repeats, so that order does not matter */
    PURPOSE_CHECK,  /* only the checked and redacted values are wanted */
};

int lesson_prepare(const struct search *search, const struct span inputs[INPUT_COUNT],
                   enum lesson_purpose purpose, struct prepared_lesson *prepared);
