/* Wording for what the hook says. A note is one line, and is cut between words. */
#pragma once

#include "base/buffer.h"

enum { SHORT_ID_SIZE = 8 };

/* The end of an id, as `reflect list` prints it. */
const char *id_ending(const char *id);

/* Appends the text as one line of at most `room` bytes, which ends in "..." when it was cut. */
void note_add_text(struct buffer *out, struct span text, size_t room);

/* The same between two marks. A mark in the text is replaced, so the text cannot end the quotation
 * and go on in our voice. */
void note_add_quotation(struct buffer *out, char mark, const char *text, size_t room);
