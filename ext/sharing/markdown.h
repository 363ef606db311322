/* A lesson as an item of a Markdown list, and back. */
#pragma once

#include "base/buffer.h"

/* Appends one line that reads the same raw and rendered. */
void markdown_add_lesson(struct buffer *out, struct span lesson, struct span task);

/* Moves the task that markdown_add_lesson wrote, if there is one, out of an item's text, and drops
 * the mark of a stale lesson. */
void markdown_take_task(struct span *text, struct span *task);

/* Appends text without its backslash escapes, bold marks and comments. Code spans stay. */
void markdown_add_plain(struct buffer *out, struct span text);
