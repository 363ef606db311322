/* The detectors behind redact(). Each is asked about one place in the text, and gives the bytes of
 * the secret there, or an empty span. What one reads in vain is bounded, so the scan is linear. */
#pragma once

#include "base/span.h"

#define REDACTED "[REDACTED]"

enum { SHORTEST_TOKEN = 14 };

static inline bool is_token_char(char c) {
    return ascii_is_alnum(c) || c == '_' || c == '-' || c == '.';
}

/* What follows `part` in the text that holds it. */
static inline struct span text_after(struct span text, struct span part) {
    return span_from(text, (size_t)(part.data - text.data) + part.size);
}

/* Whether the text holds a letter and a digit, or capitals and small letters in no word's order. */
bool looks_random(struct span text);

/* Whether a value only stands for a secret: $NAME, <password>, ***, or the marker. */
bool is_placeholder(struct span value);

/* A provider's key or a JWT anywhere in `word`, a run of token characters within `text`. */
struct span find_token(struct span text, struct span word);

/* The body of a private key, when `word` ends with the BEGIN or END of its armour. */
struct span find_private_key(struct span text, struct span word);

/* The password of a URL, or the key of a webhook, when `url` is what follows its "://". */
struct span find_url_secret(struct span url);

/* The password in Go's user:password@tcp(host), when `at` is the '@'. */
struct span find_dsn_password(struct span text, size_t at);

/* A generated value that starts at `word`, shortly after a secret's name. */
struct span find_secret_near_name(struct span text, struct span word);

/* The value given to a secret's name, when `at` is the '=', ':' or a tag's '>' between them. */
struct span find_assigned_secret(struct span text, size_t at);

/* The value after a word such as --password or Bearer, which lies within `text`. */
struct span find_secret_after_word(struct span text, struct span word);
