/* A sequence is read from left to right, joining plain characters into runs, and its rarest run is
 * kept. A choice needs a literal from each branch. Syntax that is not understood gives up. */
#include "parse/data/literals.h"

#include <limits.h>

enum { MAX_DEPTH = 8, START_BONUS = 5 };

struct choice {
    int score; /* of its most common literal */
    size_t count;
    struct line_literal items[MOST_LITERALS];
};

struct reading {
    struct span rest;
    bool ignores_case;
    bool gave_up;
};

/* What may follow any part of a regex. */
struct repeat {
    int least;
    bool varies;
};

int literal_rarity(const char *text, size_t size) {
    int rarity = 0;
    for (size_t i = 0; i < size; i++) {
        rarity += text[i] == ' ' || text[i] == '0' ? 1 : 2;
        rarity += !ascii_is_alnum(text[i]) && text[i] != ' ';
    }
    return rarity;
}

static void end_run(struct line_literal *run, struct choice *best) {
    if (run->size >= (run->is_at_start ? 1 : GRAM_SIZE)) {
        int score = literal_rarity(run->text, run->size) + (run->is_at_start ? START_BONUS : 0);
        if (score >= best->score) {
            best->score = score;
            best->count = 1;
            best->items[0] = *run;
        }
    }
    run->size = 0;
    run->is_at_start = false;
}

static struct repeat take_repeat(struct reading *reading) {
    struct span *rest = &reading->rest;
    struct repeat repeat = {.varies = true};
    char first = (char)(rest->size ? rest->data[0] : '\0');
    if (first != '+' && first != '?' && first != '*' && first != '{') {
        return (struct repeat){.least = 1};
    }
    *rest = span_from(*rest, 1);
    repeat.least = first == '+';
    if (first == '{') {
        int most = 0;
        reading->gave_up |= !span_take_int(rest, &repeat.least);
        repeat.varies = span_take(rest, ",");
        span_take_int(rest, &most);
        reading->gave_up |= !span_take(rest, "}");
    }
    if (!span_take(rest, "?")) {
        span_take(rest, "+");
    }
    return repeat;
}

/* Steps over a class, and gives a character that stands for all of its members, or nothing. */
static struct span take_class(struct reading *reading) {
    struct span *rest = &reading->rest;
    struct span all = *rest;
    span_take(rest, "^");
    span_take(rest, "]");
    while (rest->size && rest->data[0] != ']') {
        bool is_escape = rest->data[0] == '\\';
        reading->gave_up |= is_escape ? span_starts(*rest, "\\Q") || span_starts(*rest, "\\c") ||
                                            span_starts(*rest, "\\E")
                                      : span_starts(*rest, "[:");
        *rest = span_from(*rest, is_escape ? 2 : 1);
    }
    all.size -= rest->size;
    *rest = span_from(*rest, 1);
    bool is_letter = all.size == 2 && ascii_is_alpha(all.data[0]) &&
                     literal_fold(all.data[0]) == literal_fold(all.data[1]);
    return span_head(all, is_letter || span_is(all, "0-9") || span_is(all, "1-9"));
}

static struct span take_escape(struct reading *reading) {
    struct span character = span_head(reading->rest, 1);
    reading->rest = span_from(reading->rest, 1);
    char c = (char)(character.size ? character.data[0] : 'Q');
    if (!ascii_is_alnum(c) && !(c & 0x80)) {
        return character;
    }
    if (c == 'd' || c == 's' || c == 't') {
        return span_of(c == 'd' ? "0" : " ");
    }
    if (strchr("xpP", c) && span_take(&reading->rest, "{")) {
        span_take_until(&reading->rest, '}');
    } else if (c == 'k' && span_take(&reading->rest, "<")) {
        span_take_until(&reading->rest, '>');
    } else {
        reading->gave_up |= !strchr("SwWDh", c);
    }
    return (struct span){0};
}

/* Steps over what matches one character, and gives that character, or nothing when it varies. */
static struct span take_character(struct reading *reading) {
    struct span start = reading->rest;
    reading->rest = span_from(start, 1);
    switch (start.data[0]) {
    case '\\':
        return take_escape(reading);
    case '[':
        return take_class(reading);
    case '.':
    case '$':
        return (struct span){0};
    default:
        while (reading->rest.size && (reading->rest.data[0] & 0xc0) == 0x80) {
            reading->rest = span_from(reading->rest, 1);
        }
        size_t size = start.size - reading->rest.size;
        return span_head(start, size > 1 && reading->ignores_case ? 0 : size);
    }
}

static void extend_run(struct line_literal *run, struct span character, int times) {
    for (int time = 0; time < times && time < LONGEST_LITERAL; time++) {
        for (size_t i = 0; i < character.size && run->size < LONGEST_LITERAL; i++) {
            run->text[run->size++] = literal_fold(character.data[i]);
        }
    }
}

static void read_character(struct reading *reading, struct line_literal *run, struct choice *best) {
    struct span character = take_character(reading);
    struct repeat repeat = take_repeat(reading);
    if (character.size && ascii_is_space(character.data[0]) && run->is_at_start && !run->size) {
        return; /* indentation */
    }
    extend_run(run, character, repeat.least);
    if (repeat.varies || !character.size) {
        end_run(run, best);
        extend_run(run, character, repeat.least);
    }
}

/* Steps to the end of the group that has just opened, and says whether it has branches. */
static bool skip_group(struct reading *reading) {
    bool has_branches = false;
    for (int depth = 1; depth && reading->rest.size;) {
        char c = reading->rest.data[0];
        reading->rest = span_from(reading->rest, c == '\\' ? 2 : 1);
        depth += (c == '(') - (c == ')');
        has_branches |= c == '|' && depth == 1;
        if (c == '[') {
            take_class(reading);
        }
    }
    return has_branches;
}

/* Steps over what stands between a group's bracket and its body. False for a group that matches
 * no text of its own. */
static bool take_group_head(struct reading *reading) {
    struct span *rest = &reading->rest;
    reading->gave_up |= span_starts(*rest, "*");
    if (!span_take(rest, "?") || span_take(rest, ":") || span_take(rest, ">")) {
        return true;
    }
    if (span_take(rest, "=") || span_take(rest, "!") || span_take(rest, "<=") ||
        span_take(rest, "<!")) {
        return false;
    }
    if (span_take(rest, "<") || span_take(rest, "P<")) {
        reading->gave_up |= span_starts(*rest, "*");
        span_take_until(rest, '>');
        return true;
    }
    reading->ignores_case = true;
    reading->gave_up |= !span_take(rest, "i") || !(span_take(rest, ":") || span_starts(*rest, ")"));
    return true;
}

static void read_sequence(struct reading *reading, struct line_literal *run, struct choice *best,
                          int depth);

/* Each branch continues the run that stands before it. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void read_branches(struct reading *reading, const struct line_literal *before,
                          struct choice *best, int depth) {
    struct choice all;
    struct choice branch;
    all.score = INT_MAX;
    all.count = 0;
    do {
        struct line_literal run = *before;
        branch.score = 0;
        branch.count = 0;
        read_sequence(reading, &run, &branch, depth);
        end_run(&run, &branch);
        if (all.count + branch.count > MOST_LITERALS) {
            branch.score = 0;
            branch.count = 0;
        }
        memcpy(all.items + all.count, branch.items, branch.count * sizeof *branch.items);
        all.count += branch.count;
        all.score = branch.score < all.score ? branch.score : all.score;
    } while (span_take(&reading->rest, "|"));
    if (all.score > best->score) {
        best->score = all.score;
        best->count = all.count;
        memcpy(best->items, all.items, all.count * sizeof *all.items);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void read_group(struct reading *reading, struct line_literal *run, struct choice *best,
                       int depth) {
    bool has_text = take_group_head(reading);
    struct span body = reading->rest;
    bool has_branches = skip_group(reading);
    struct repeat repeat = take_repeat(reading);
    struct span after = reading->rest;
    bool is_once = repeat.least == 1 && !repeat.varies;
    reading->gave_up |= depth == MAX_DEPTH;
    reading->rest = body;
    if (has_text && is_once && !has_branches) {
        read_sequence(reading, run, best, depth + 1);
    } else if (has_text) {
        if (repeat.least) {
            read_branches(reading, run, best, depth + 1);
        }
        end_run(run, best);
    }
    reading->rest = after;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void read_sequence(struct reading *reading, struct line_literal *run, struct choice *best,
                          int depth) {
    struct span *rest = &reading->rest;
    while (rest->size && !reading->gave_up && rest->data[0] != '|' && rest->data[0] != ')') {
        if (span_take(rest, "(")) {
            read_group(reading, run, best, depth);
        } else if (span_take(rest, "^")) {
            end_run(run, best);
            run->is_at_start = true;
        } else if (!span_take(rest, "\\b")) {
            read_character(reading, run, best);
        }
    }
}

size_t literals_of(struct span regex, struct line_literal *literals) {
    /* These change how brackets are read or matched, even in a group that is only skipped. */
    struct reading reading = {.rest = regex,
                              .gave_up = span_has(regex, "\\Q") || span_has(regex, "(?#") ||
                                         span_has(regex, "\\c") || span_has(regex, "(*")};
    struct choice best;
    best.score = 0;
    best.count = 0;
    read_branches(&reading, &(struct line_literal){0}, &best, 0);
    size_t count = reading.gave_up || reading.rest.size ? 0 : best.count;
    memcpy(literals, best.items, count * sizeof *literals);
    return count;
}
