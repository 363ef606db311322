/* One pass over the text asks a detector only where its kind of secret can be: at a long word, a
 * flag, a ':' or a '='. Nothing is compiled or allocated, so a new process pays nothing to start.
 */
#include "redact/redact.h"

#include "redact/secrets.h"

/* A marker can change how its neighbours read, so redacted text is read again until it is stable.
 */
enum { MOST_PASSES = 8 };

static struct span secret_at_word(struct span text, struct span word) {
    struct span secret = {0};
    if (span_ends(word, "--BEGIN") || span_ends(word, "--END")) {
        secret = find_private_key(text, word);
    }
    if (!secret.size && word.size >= SHORTEST_TOKEN) {
        secret = find_token(text, word);
    }
    secret = secret.size ? secret : find_secret_near_name(text, word);
    return secret.size ? secret : find_secret_after_word(text, word);
}

static struct span secret_at_sign(struct span text, size_t at) {
    struct span rest = span_from(text, at);
    if (span_take(&rest, "://") || span_take(&rest, ":\\/\\/")) { /* as some JSON has it */
        return find_url_secret(rest);
    }
    return text.data[at] == '@' ? find_dsn_password(text, at) : find_assigned_secret(text, at);
}

/* `*word_end` carries over between calls, so that a word full of secrets is measured once. */
static struct span first_secret(struct span text, const char **word_end) {
    for (size_t at = 0; at < text.size;) {
        struct span secret = {0};
        size_t start = at++;
        char c = text.data[start];
        if (is_token_char(c)) {
            if (*word_end > text.data + at) {
                at = (size_t)(*word_end - text.data);
            }
            while (at < text.size && is_token_char(text.data[at])) {
                at++;
            }
            *word_end = text.data + at;
            secret = secret_at_word(text, (struct span){text.data + start, at - start});
        } else if (c == ':' || c == '=' || c == '>' || c == '@') {
            secret = secret_at_sign(text, start);
        }
        if (secret.size && !span_is(secret, REDACTED)) {
            return secret;
        }
    }
    return (struct span){0};
}

/* Gives whether anything was replaced. */
static bool redact_once(struct span text, struct buffer *out) {
    bool has_changed = false;
    const char *word_end = text.data;
    for (struct span secret = first_secret(text, &word_end); secret.size;
         secret = first_secret(text, &word_end)) {
        size_t start = (size_t)(secret.data - text.data);
        buffer_add(out, span_head(text, start));
        buffer_add_text(out, REDACTED);
        text = span_from(text, start + secret.size);
        has_changed = true;
    }
    buffer_add(out, text);
    return has_changed;
}

int redact(struct span text, struct buffer *out, struct error *error) {
    struct buffer previous = {0};
    size_t start = out->size;
    for (int pass = 1; redact_once(text, out) && pass < MOST_PASSES && !out->failed; pass++) {
        buffer_truncate(&previous, 0);
        buffer_add(&previous, span_from(buffer_span(out), start));
        buffer_truncate(out, start);
        out->failed = previous.failed;
        text = buffer_span(&previous);
    }
    buffer_free(&previous);
    return out->failed ? error_no_memory(error) : SQLITE_OK;
}
