/* Compares an error's message with a lesson's text, word for word. Case, and the punctuation around
 * a word, make no difference. */
#pragma once

#include "base/arena.h"

struct quoted_word {
    struct span text;
    bool opens_quote;
    bool closes_quote;
    bool ends_clause; /* a colon or a full stop follows */
};

struct phrase {
    struct quoted_word *words;
    size_t count;
    struct span source; /* the text with its case */
};

/* The first words of a text, up to a limit. */
struct phrase phrase_of_text(struct arena *arena, struct span text);

/* The first line of a message, without the place, code and class unless it says little else. */
struct phrase phrase_of_error(struct arena *arena, const char *message);

enum quoting {
    QUOTES_NOTHING,
    QUOTES_ANOTHER, /* the same words about another name, as of another missing module */
    QUOTES_ERROR,
};

enum quoting phrase_quoting(struct phrase text, struct phrase error);

/* Whether all of `part` stands in the text. */
bool phrase_holds(struct phrase text, struct phrase part);

/* Whether the text has one of the error's own names: a quoted word, an identifier or a code. */
bool phrase_shares_name(struct phrase text, struct phrase error);

/* Extends an FTS5 query with phrases, one of which every text that quotes the error has. */
void phrase_add_query(struct buffer *query, struct phrase error);
