#include "classify/literal.h"

#include <limits.h>

static const bool is_special[UCHAR_MAX + 1] = {
    ['\\'] = true, ['.'] = true, ['^'] = true, ['$'] = true, ['|'] = true, ['?'] = true,
    ['*'] = true,  ['+'] = true, ['('] = true, [')'] = true, ['['] = true, ['{'] = true,
};

/* The offset of the character that closes a class or a count. */
static size_t find_closer(struct span regex, size_t at, char closer) {
    while (at < regex.size && regex.data[at] != closer) {
        at += regex.data[at] == '\\' ? 2 : 1;
    }
    return at;
}

struct literal required_literal(struct span regex) {
    struct span best = {regex.data, 0};
    int depth = 0;
    for (size_t at = 0; at < regex.size; at++) {
        size_t start = at;
        while (at < regex.size && !is_special[(unsigned char)regex.data[at]]) {
            at++;
        }
        char stop = (char)(at < regex.size ? regex.data[at] : '\0');
        bool last_is_optional = at > start && (stop == '?' || stop == '*' || stop == '{');
        size_t size = at - start - last_is_optional;
        if (depth == 0 && size > best.size) {
            best = (struct span){regex.data + start, size};
        }
        if (stop == '|' && depth == 0) {
            return (struct literal){0};
        }
        depth += (stop == '(') - (stop == ')');
        if (stop == '[' || stop == '{') {
            at = find_closer(regex, at, stop == '[' ? ']' : '}');
        }
        at += stop == '\\';
    }
    return (struct literal){best, best.size == regex.size};
}
