/* Lessons as a Markdown list, in which their text stays text. */
#pragma once

#include "base/buffer.h"

/* Appends one line. Long text is cut. */
void markdown_add_lesson(struct buffer *out, struct span lesson, struct span task);
