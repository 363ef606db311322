/* Replaces secrets in text. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends the text with each secret replaced by a marker. Redacting twice changes nothing more. */
int redact(struct span text, struct buffer *out, struct error *error);

/* Appends text as it may be stored: printable, and with secrets redacted. */
int sanitize(struct span text, struct buffer *out, struct error *error);

/* The same for every string in a JSON text. What is not JSON is treated as plain text. */
int sanitize_json(struct span json, struct buffer *out, struct error *error);
