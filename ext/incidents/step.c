#include "incidents/step.h"

#include "incidents/folders.h"

enum { MOST_CHOICES = 64, LONGEST_CHOICE = 200, MOST_LEADING_OPTIONS = 8 };

struct words words_from(struct words words, size_t position) {
    return position < words.count ? (struct words){words.items + position, words.count - position}
                                  : (struct words){words.items, 0};
}

struct span program_of(const char *word) {
    const char *slash = strrchr(word, '/');
    struct span name = span_of(slash ? slash + 1 : word);
    struct span rest = name;
    if (span_take(&rest, "python") && strspn(rest.data, "0123456789.") == rest.size) {
        return span_of("python");
    }
    if (span_is(name, "py.test")) {
        return span_of("pytest");
    }
    return span_is(name, "mvnw") ? span_of("mvn") : span_take_until(&name, '@');
}

size_t words_match(struct words words, const char *name) {
    struct span subcommand = span_of(name);
    if (!words.count || !span_same(span_take_until(&subcommand, ' '), program_of(words.items[0]))) {
        return 0;
    }
    for (size_t i = 1; subcommand.size && i < words.count && i <= MOST_LEADING_OPTIONS; i++) {
        const char *word = words.items[i];
        if (span_is(subcommand, word)) {
            return i + 1;
        }
        if (*word != '-' && *word != '+') {
            break;
        }
        i += list_has("-C -c -W -X", ' ', span_of(word));
    }
    return !subcommand.size;
}

struct option {
    struct span name;
    const char *value; /* or NULL */
};

/* When the first word is one of the listed options, steps over it and its value. */
static bool take_option(struct words *words, const char *list, struct option *option) {
    struct span word = span_of(words->items[0]);
    for (struct span rest = span_of(list); rest.size;) {
        struct span name = span_take_until(&rest, ' ');
        bool takes_value = span_ends(name, "=");
        name.size -= takes_value;
        struct span after = span_from(word, name.size);
        bool is_joined = span_take(&after, "=") || (takes_value && name.size == 2 && after.size);
        if (!span_same(span_head(word, name.size), name) || (after.size && !is_joined)) {
            continue;
        }
        *option = (struct option){name, is_joined ? after.data : NULL};
        *words = words_from(*words, 1);
        if (takes_value && !is_joined && words->count && *words->items[0] != '-') {
            option->value = words->items[0];
            *words = words_from(*words, 1);
        }
        return true;
    }
    return false;
}

static bool is_assignment(const char *word) {
    const char *end = word;
    while (ascii_is_alnum(*end) || *end == '_') {
        end++;
    }
    return end > word && *end == '=';
}

static const struct dev_tool *find_tool(struct words words, size_t *length) {
    for (const struct dev_tool *tool = dev_tools; tool->name; tool++) {
        if ((*length = words_match(words, tool->name))) {
            return tool;
        }
    }
    return NULL;
}

static bool take_launcher(struct words *words, bool *adds_operands) {
    for (const struct launcher *launcher = launchers; launcher->name; launcher++) {
        size_t length = words_match(*words, launcher->name);
        struct words rest = words_from(*words, length);
        if (!length || (launcher->needs_tool && !find_tool(rest, &length))) {
            continue;
        }
        for (struct option option; rest.count && *rest.items[0] == '-';) {
            rest = take_option(&rest, launcher->ignored, &option) ? rest : words_from(rest, 1);
        }
        *words = words_from(rest, (size_t)launcher->operand_count);
        *adds_operands |= launcher->adds_operands;
        return true;
    }
    return false;
}

struct words words_unwrap(struct words words, bool *adds_operands) {
    while (words.count) {
        if (is_assignment(words.items[0]) ||
            list_has(shell_keywords, ' ', span_of(words.items[0]))) {
            words = words_from(words, 1);
        } else if (!take_launcher(&words, adds_operands)) {
            break;
        }
    }
    return words;
}

struct step_reader {
    struct arena *arena;
    const char *checkout;
    struct step *step;
    struct buffer tool;
    struct buffer selection;
    size_t choice_count;
    uint64_t overflow; /* a hash of the choices past the limit */
    bool has_paths;
    bool is_past_dashes;
};

/* What would not fit on a short line can still be told apart by its hash. */
static void choose(struct step_reader *reader, enum choice kind, struct span name,
                   const char *value) {
    struct span text = span_of(value);
    uint64_t hash = span_hash(name) * 31 + span_hash(text);
    if (reader->choice_count++ >= MOST_CHOICES) {
        reader->overflow = reader->overflow * 31 + hash;
    } else if (name.size + text.size > LONGEST_CHOICE || span_has(name, "\n") ||
               span_has(text, "\n")) {
        buffer_printf(&reader->selection, "%c#%llx\n", kind, (unsigned long long)hash);
    } else {
        buffer_printf(&reader->selection, "%c%.*s%s%s\n", kind, SPAN_FORMAT(name), value ? "=" : "",
                      value ? value : "");
    }
}

static bool read_known_option(struct step_reader *reader, struct words *words) {
    struct step *step = reader->step;
    const struct dev_tool *tool = step->known;
    struct option option;
    if (take_option(words, tool->narrowing, &option)) {
        choose(reader, CHOICE_NARROWING, option.name, option.value);
    } else if (take_option(words, tool->widening, &option)) {
        choose(reader, CHOICE_WIDENING, option.name, option.value);
    } else if (take_option(words, tool->replacing, &option)) {
        choose(reader, CHOICE_REPLACING, option.name, option.value);
    } else if (take_option(words, tool->test_names, &option)) {
        choose(reader, CHOICE_TEST_NAME, span_of(option.value ? option.value : ""), NULL);
    } else if (take_option(words, tool->folder, &option)) {
        step->directory = folder_follow(reader->arena, reader->checkout, step->directory,
                                        option.value ? option.value : "");
    } else if (take_option(words, tool->project_file, &option)) {
        const char *file = folder_follow(reader->arena, reader->checkout, step->directory,
                                         option.value ? option.value : "");
        step->directory = folder_follow(reader->arena, reader->checkout, file, "..");
    } else if (take_option(words, tool->skips_tests, &option)) {
        step->skips_tests = true;
    } else if (take_option(words, tool->stops_early, &option)) {
        step->stops_early = true;
    } else {
        return take_option(words, tool->ignored, &option);
    }
    return true;
}

static void choose_path(struct step_reader *reader, const char *path) {
    const char *everything = reader->step->known->everything;
    reader->has_paths = true;
    if (strcmp(path, everything ? everything : ".") != 0) {
        path = folder_follow(reader->arena, reader->checkout, reader->step->directory, path);
        choose(reader, CHOICE_PATH, span_of(*path || !everything ? path : "."), NULL);
    }
}

static void read_word(struct step_reader *reader, const char *text) {
    struct span word = span_of(text);
    enum operands operands = reader->step->known->operands;
    if (span_is(word, "--")) {
        reader->is_past_dashes = true;
    } else if (operands == OPERANDS_TARGETS && (reader->is_past_dashes || span_has(word, "="))) {
        choose(reader, CHOICE_NARROWING, word, NULL);
    } else if (*text == '-' || list_has("run run-script discover", ' ', word)) {
        reader->step->goes_on |= span_is(word, "--no-fail-fast");
    } else if (operands == OPERANDS_TARGETS) {
        buffer_printf(&reader->tool, " %s", text);
    } else if (operands == OPERANDS_TEST_NAMES) {
        choose(reader, CHOICE_TEST_NAME, word, NULL);
    } else {
        choose_path(reader, text);
    }
}

static void read_arguments(struct step_reader *reader, struct words words) {
    while (words.count) {
        if (!reader->step->known) {
            choose(reader, CHOICE_REPLACING, span_of(words.items[0]), NULL);
        } else if (read_known_option(reader, &words)) {
            continue;
        } else {
            read_word(reader, words.items[0]);
        }
        words = words_from(words, 1);
    }
    if (reader->step->known && reader->step->known->everything && !reader->has_paths) {
        choose_path(reader, ".");
    }
}

void step_read(struct arena *arena, const char *checkout, struct words words, const char *unseen,
               struct step *step) {
    struct step_reader reader = {.arena = arena, .checkout = checkout, .step = step};
    size_t length = 0;
    step->known = find_tool(words, &length);
    buffer_add(&reader.tool, step->known ? span_of(step->known->name) : program_of(words.items[0]));
    if (unseen) {
        choose(&reader, CHOICE_NARROWING, span_of(unseen), NULL);
    }
    read_arguments(&reader, words_from(words, step->known ? length : 1));
    if (reader.overflow) {
        buffer_printf(&reader.selection, "%c#%llx\n", CHOICE_REPLACING,
                      (unsigned long long)reader.overflow);
    }
    step->tool = arena_take(arena, &reader.tool).data;
    step->selection = arena_take(arena, &reader.selection).data;
}
