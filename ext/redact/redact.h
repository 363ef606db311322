/* Replaces secrets in text. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct redactor;

/* NULL when out of memory. */
struct redactor *redactor_new(void);
void redactor_free(struct redactor *redactor);

/* Appends the text with each secret replaced by a marker. Redacting twice changes nothing more. */
int redact(struct redactor *redactor, struct span text, struct buffer *out, struct error *error);
