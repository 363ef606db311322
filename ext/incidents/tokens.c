#include "incidents/tokens.h"

#include "incidents/programs.h"

enum { LONGEST_LISTED = 30 };

static bool is_token_char(char c) {
    return ascii_is_alnum(c) || c == '_' || (unsigned char)c > 127;
}

bool take_token(struct span *text, struct span *token) {
    while (text->size && !is_token_char(*text->data)) {
        *text = span_from(*text, 1);
    }
    size_t size = 0;
    while (size < text->size && is_token_char(text->data[size])) {
        size++;
    }
    *token = span_head(*text, size);
    *text = span_from(*text, size);
    return size > 0;
}

bool has_listed_token(struct span text, const char *list) {
    char lower[LONGEST_LISTED];
    for (struct span token; take_token(&text, &token);) {
        while (token.size) {
            struct span piece = span_head(span_take_until(&token, '_'), sizeof lower);
            for (size_t i = 0; i < piece.size; i++) {
                lower[i] = ascii_to_lower(piece.data[i]);
            }
            if (list_has(list, ' ', (struct span){lower, piece.size})) {
                return true;
            }
        }
    }
    return false;
}
