/* Small readers that the formats share: places in files, stack frames and counts. */
#pragma once

#include "base/span.h"

struct place {
    struct span file;
    int line;
    int column;
};

/* Each list ends with NULL. */
bool ends_with_any(struct span text, const char *const *suffixes);
bool has_any(struct span text, const char *const *needles);
static inline bool take_any(struct span *text, const char *const *prefixes) {
#pragma GCC unroll 8 /* a literal list then costs a comparison for each entry */
    for (; *prefixes; prefixes++) {
        if (text->size && text->data[0] == **prefixes && span_take(text, *prefixes)) {
            return true;
        }
    }
    return false;
}

static inline bool starts_with_any(struct span text, const char *const *prefixes) {
    return take_any(&text, prefixes);
}

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

bool drop_suffix(struct span *text, const char *suffix);

/* Cuts the text at the first or last separator. False, with nothing changed, when there is none. */
bool split_first(struct span text, const char *separator, struct span *before, struct span *after);
bool split_last(struct span text, const char *separator, struct span *before, struct span *after);

/* What stands before the first separator, or everything. */
struct span text_before(struct span text, const char *separator);

/* Whether there is text and it has only letters, digits and bytes of `others`. */
bool is_word(struct span text, const char *others);

/* At most `size` bytes, ending between words where it can, so that no secret is cut in half. */
struct span first_words(struct span text, size_t size);

/* Removes a closing " 12ms" or " (1.2 s)". */
struct span without_duration(struct span text);

/* Steps over what a console has made of a symbol that its code page lacks: question marks or
 * foreign letters, which may have swallowed the space after them. */
bool take_garbled_mark(struct span *text);

/* Small enough that a few can be added. */
int bounded_count(int count);

/* The 2 of "2 failed" and of "Failures: 2", or 0. */
int count_before(struct span text, const char *word);
int count_after(struct span text, const char *label);

bool looks_like_path(struct span text);

/* Steps over "file:1", "file:1:2", "file(1,2)" or "file:[1,2]". */
bool take_place(struct span *text, struct place *place);

/* Finds the first place anywhere in a sentence or a stack frame, also as "file, line 1". */
bool find_place(struct span text, struct place *place);

/* Whether the file belongs to a dependency or a runtime rather than to the user. */
bool is_library_file(struct span file);

/* Each takes a line without its indentation. Java's reads only frames of the user's code. */
bool read_python_frame(struct span text, struct place *place);
bool read_javascript_frame(struct span text, struct place *place);
bool read_vitest_frame(struct span text, struct place *place);
bool is_java_library_frame(struct span text);
bool read_java_frame(struct span text, struct place *place);

/* Whether the text starts as "ValueError: ...", "a.b.BadException" or "Error [CODE]: ..." do. */
bool names_exception(struct span text);
