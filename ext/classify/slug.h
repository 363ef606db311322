/* Names an error that no rule covers after its code or its exception's class. */
#pragma once

#include "base/buffer.h"
#include "classify/message.h"
#include "classify/rules.h"

/* The pattern's strings are appended to `strings`. Its id is NULL when there is nothing to name it
 * after, or the buffer failed. `language` may be LANGUAGE_COUNT. */
struct pattern pattern_from_code(const struct message *message, enum language language,
                                 struct buffer *strings);
