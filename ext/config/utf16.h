/* Settings files as Windows PowerShell and Notepad save them. */
#pragma once

#include "base/buffer.h"

/* Knows it by its byte order mark, or by an ASCII first character. */
bool utf16_is_likely(struct span bytes);

/* Appends the text as UTF-8. Damage becomes a byte that is not UTF-8, for the next reader to
 * report with its line. */
void utf16_decode(struct buffer *out, struct span bytes);
