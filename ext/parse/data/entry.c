#include "parse/data/entry.h"

#include "classify/rules.h"

enum { MOST_MESSAGE_LINES = 100 };

/* The word's position in a list that ends with NULL, or the length of the list. */
static size_t position_in(const char *const *words, struct span word) {
    size_t at = 0;
    while (words[at] && !(word.size && words[at][0] == word.data[0] && span_is(word, words[at]))) {
        at++;
    }
    return at;
}

enum role role_named(struct span key) {
    return (enum role)position_in(LIST("opens", "context", "suspect", "stopped", "diagnostic",
                                       "failed_test", "cause", "passed", "failed", "summary",
                                       "unsettled", "counts", "tests_start", "ignore", "sighting",
                                       "command", "continues", "until", "above", "heading"),
                                  key);
}

enum group group_named(struct span name) {
    return (enum group)position_in(LIST("file", "line", "column", "code", "test", "message",
                                        "severity", "place", "frame", "more", "wrapped", "passed",
                                        "failed", "total", "errors"),
                                   name);
}

/* The value's position among the choices. A value that is not there gives 0 and sets `*code`. */
static size_t choose(struct span value, const char *const *choices, int *code,
                     struct error *error) {
    size_t at = position_in(choices, value);
    if (choices[at]) {
        return at;
    }
    struct buffer list = {0};
    for (at = 0; choices[at]; at++) {
        buffer_printf(&list, "%s%s", at ? ", " : "", choices[at]);
    }
    *code = list.failed ? error_no_memory(error)
                        : error_set(error, SQLITE_ERROR, "must be one of %s", buffer_text(&list));
    buffer_free(&list);
    return 0;
}

static int check_language(struct span value, struct error *error) {
    const char *names[LANGUAGE_COUNT + 1] = {0};
    for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
        names[language] = language_name(language);
    }
    int code = SQLITE_OK;
    choose(value, names, &code, error);
    return code;
}

int entry_set(struct entry *entry, struct span key, struct span value, struct error *error) {
    const char *const *flag = LIST("false", "true");
    int code = SQLITE_OK;
    if (span_is(key, "name")) {
        entry->name = value;
    } else if (span_is(key, "message")) {
        entry->message = value;
    } else if (span_is(key, "code")) {
        entry->code = value;
    } else if (span_is(key, "language")) {
        entry->language = value;
        code = check_language(value, error);
    } else if (span_is(key, "stage")) {
        entry->has_stage = true;
        entry->stage = (enum failure_stage)choose(
            value, LIST("setup", "syntax", "names", "types", "checks", "tests"), &code, error);
    } else if (span_is(key, "proof")) {
        entry->proof =
            (enum proof)choose(value, LIST("firm", "crash", "logged", "guess"), &code, error);
    } else if (span_is(key, "severity")) {
        entry->severity = value;
        choose(value, LIST("error", "warning", "note"), &code, error);
    } else if (span_is(key, "ends")) {
        entry->ends = choose(value, flag, &code, error);
    } else if (span_is(key, "misuse")) {
        entry->is_misuse = choose(value, flag, &code, error);
    } else if (span_is(key, "has_ending")) {
        entry->has_ending = choose(value, flag, &code, error);
    } else if (!span_is(key, "message_lines")) {
        code = SQLITE_NOTFOUND;
    } else if (!span_take_int(&value, &entry->message_lines) || value.size ||
               entry->message_lines < 1 || entry->message_lines > MOST_MESSAGE_LINES) {
        code = error_set(error, SQLITE_ERROR, "must be from 1 to %d", MOST_MESSAGE_LINES);
    }
    return code;
}

int pattern_compile(struct line_pattern *pattern, struct regex_engine *engine, struct arena *arena,
                    struct error *error) {
    struct regex *regex = NULL;
    enum regex_kind kind = pattern->entry->is_users ? REGEX_CUSTOM_FORMAT : REGEX_FORMAT;
    int code = regex_compile(engine, pattern->source, kind, &regex, error);
    if (code != SQLITE_OK) {
        return code;
    }
    size_t count = regex_group_count(regex);
    if (count > REGEX_MOST_GROUPS) {
        return error_set(error, SQLITE_ERROR, "it has more than %d named groups",
                         REGEX_MOST_GROUPS);
    }
    pattern->groups = arena_alloc(arena, count + 1);
    if (!pattern->groups) {
        return error_no_memory(error);
    }
    for (size_t number = 1; number <= count; number++) {
        pattern->groups[number] = (unsigned char)group_named(regex_group_name(regex, number));
    }
    pattern->group_count = count;
    pattern->regex = regex;
    return SQLITE_OK;
}

static void capture(struct captures *captures, enum group group, struct span text) {
    int number = 0;
    if (group >= GROUP_PASSED) {
        captures->counts_tests |= group != GROUP_ERRORS;
        span_take_int(&text, &number);
        captures->numbers[group] = bounded_count(captures->numbers[group] + bounded_count(number));
    } else if (text.data && !captures->texts[group].size) {
        captures->texts[group] = text;
        if (group == GROUP_LINE || group == GROUP_COLUMN) {
            span_take_int(&text, &captures->numbers[group]);
        }
    }
}

int pattern_match(struct line_pattern *pattern, struct span text, struct captures *captures,
                  bool *found, struct error *error) {
    int code = regex_search(pattern->regex, text, found, error);
    for (size_t number = 1; *found && number <= pattern->group_count; number++) {
        struct span held = regex_group(pattern->regex, text, number);
        struct place place;
        bool has_place = pattern->groups[number] == GROUP_FRAME &&
                         !is_java_library_frame(span_trim_start(held)) && find_place(held, &place);
        if (pattern->groups[number] == GROUP_PLACE && held.data) {
            *found = has_place = take_place(&held, &place) && !span_has(held, ": ");
        }
        if (has_place && !captures->numbers[GROUP_LINE]) {
            captures->texts[GROUP_FILE] = place.file;
            captures->numbers[GROUP_LINE] = place.line;
            captures->numbers[GROUP_COLUMN] = place.column;
        }
    }
    for (size_t number = 1; *found && number <= pattern->group_count; number++) {
        if (pattern->groups[number] != GROUP_COUNT) {
            capture(captures, pattern->groups[number], regex_group(pattern->regex, text, number));
        }
    }
    return code;
}

int format_check_key(const char *key, const char *value, bool *is_pattern, struct error *error) {
    struct entry entry = {.is_users = true};
    *is_pattern = role_named(span_of(key)) < ROLE_COUNT;
    if (!*is_pattern) {
        return entry_set(&entry, span_of(key), span_of(value), error);
    }
    struct arena arena = {0};
    struct regex_engine *engine = regex_engine_new();
    struct line_pattern pattern = {.source = span_of(value), .entry = &entry};
    int code = engine ? pattern_compile(&pattern, engine, &arena, error) : error_no_memory(error);
    if (code == SQLITE_ERROR) {
        struct error cause = *error;
        error_set(error, code, "is broken: %s", cause.message);
    }
    regex_engine_free(engine);
    arena_free(&arena);
    return code;
}
