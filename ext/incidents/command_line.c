#include "incidents/command_line.h"

#include "incidents/folders.h"

#include <stdlib.h>

enum { MOST_DEPTH = 8 };

struct line_reader {
    struct arena *arena;
    const char *checkout;
    struct command_line *line;
    const struct part **next_part;
    bool sets_exit_code;
};

/* One shell or subshell. */
struct level {
    const char *directory;
    int depth;
    enum joint joint;  /* before the command being read */
    size_t first_step; /* of the pipeline being read */
};

static void read_list(struct line_reader *reader, struct span *text, struct level level);

static void filter_steps(struct command_line *line, size_t first, enum filter filter) {
    for (size_t i = first; i < line->count; i++) {
        line->steps[i].filter = filter > line->steps[i].filter ? filter : line->steps[i].filter;
    }
}

static void hide_exit_codes(struct command_line *line, size_t first) {
    for (size_t i = first; i < line->count; i++) {
        line->steps[i].hides_exit_code = true;
    }
}

static enum filter filter_of(struct words words) {
    if (words_match(words, "tee") || words_match(words, "cat")) {
        return FILTER_NONE;
    }
    if (words_match(words, "tail")) {
        return FILTER_TAIL;
    }
    return words_match(words, "head") ? FILTER_HEAD : FILTER_LINES;
}

static bool is_viewer(struct words words) {
    for (const char *const *viewer = viewers; *viewer; viewer++) {
        size_t length = words_match(words, *viewer);
        if (length) {
            return !words_match(words, "gh") || length == words.count ||
                   !list_has(gh_actions, ' ', span_of(words.items[length]));
        }
    }
    bool is_sqlite = words_match(words, "sqlite3");
    for (size_t i = 1; i < words.count; i++) {
        struct span word = span_of(words.items[i]);
        if (list_has("--help --version", ' ', word) || (is_sqlite && span_has(word, "reflect"))) {
            return true;
        }
    }
    return false;
}

static bool writes_file(struct words words, const struct simple_command *command) {
    bool edits_in_place = false;
    for (size_t i = 1; i < words.count; i++) {
        edits_in_place |= span_starts(span_of(words.items[i]), "-i") ||
                          span_starts(span_of(words.items[i]), "--in-place");
    }
    return (command->output_file && !span_starts(span_of(command->output_file), "/dev/")) ||
           (edits_in_place && words_match(words, "sed")) ||
           (command->document_hash && words_match(words, "tee"));
}

static const struct part *add_part(struct line_reader *reader, const struct level *level,
                                   const struct simple_command *command, enum role role) {
    struct part *part = arena_alloc(reader->arena, sizeof *part);
    if (part) {
        *part = (struct part){*command, role, level->directory, NULL};
        *reader->next_part = part;
        reader->next_part = &part->next;
    }
    return part;
}

/* The script of `sh -c SCRIPT`, or NULL. */
static const char *inline_script(struct words words) {
    if (!words_match(words, "sh") && !words_match(words, "bash") && !words_match(words, "zsh")) {
        return NULL;
    }
    for (size_t i = 1; i + 1 < words.count; i++) {
        struct span word = span_of(words.items[i]);
        if (span_starts(word, "-") && !span_starts(word, "--") && span_ends(word, "c")) {
            return words.items[i + 1];
        }
    }
    return NULL;
}

static void add_step(struct line_reader *reader, const struct level *level, const struct part *part,
                     struct words words, bool has_unseen_input, uint64_t input_hash) {
    char unseen[sizeof "input 0123456789abcdef"];
    sqlite3_snprintf(sizeof unseen, unseen, "input %llx", (sqlite3_uint64)input_hash);
    struct command_line *line = reader->line;
    line->ends_in_viewer = false;
    if (line->count == MOST_STEPS) { /* the last ones matter most */
        memmove(line->steps, line->steps + 1, --line->count * sizeof *line->steps);
    }
    struct step *step = &line->steps[line->count++];
    *step = (struct step){.part = part, .directory = level->directory};
    step_read(reader->arena, reader->checkout, words, has_unseen_input ? unseen : NULL, step);
}

static void read_subshell(struct line_reader *reader, struct span *text,
                          const struct level *level) {
    read_list(reader, text, (struct level){level->directory, level->depth + 1, JOINT_AND, 0});
}

/* Where `cd` leads. Of all that a shell expands, this knows the usual names for a folder. */
static const char *folder_entered(const struct line_reader *reader, const char *folder,
                                  const char *path) {
    const char *const names[][2] = {
        {"~", getenv("HOME")},
        {"$HOME", getenv("HOME")},
        {"$PWD", "."},
        {"$(pwd)", "."},
        {"$CLAUDE_PROJECT_DIR", reader->checkout},
        {"$(git rev-parse --show-toplevel)", reader->checkout},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct span rest = span_of(path);
        if (names[i][1] && span_take(&rest, names[i][0]) && (!rest.size || span_take(&rest, "/"))) {
            folder = folder_follow(reader->arena, reader->checkout, folder, names[i][1]);
            return folder_follow(reader->arena, reader->checkout, folder, rest.data);
        }
    }
    return folder_follow(reader->arena, reader->checkout, folder, path);
}

static void read_command(struct line_reader *reader, struct level *level,
                         const struct simple_command *command) {
    bool adds_operands = false;
    struct words words =
        words_unwrap((struct words){command->words, command->count}, &adds_operands);
    if (level->joint == JOINT_PIPE) {
        filter_steps(reader->line, level->first_step, filter_of(words));
        hide_exit_codes(reader->line, level->first_step);
    }
    reader->sets_exit_code |= words_match(words, "exit") > 0;
    if (!words.count || list_has(quiet_builtins, ' ', span_of(words.items[0]))) {
        return;
    }
    const char *script = level->depth < MOST_DEPTH ? inline_script(words) : NULL;
    if (list_has(setting_builtins, ' ', span_of(words.items[0]))) {
        add_part(reader, level, command, ROLE_SETS);
    } else if (script) {
        struct span text = span_of(script);
        read_subshell(reader, &text, level);
    } else if (words_match(words, "cd") || words_match(words, "pushd")) {
        add_part(reader, level, command, ROLE_ENTERS);
        level->directory = folder_entered(reader, level->directory,
                                          words.count > 1 ? words.items[words.count - 1] : "~");
    } else if (is_viewer(words)) {
        add_part(reader, level, command, writes_file(words, command) ? ROLE_WRITES : ROLE_SHOWS);
        bool prints_text = words_match(words, "echo") || words_match(words, "printf");
        reader->line->ends_in_viewer |= !prints_text;
        reader->line->shows_files |=
            level->joint != JOINT_PIPE && !command->redirects_output && !prints_text;
    } else {
        add_step(reader, level, add_part(reader, level, command, ROLE_RUNS), words,
                 adds_operands || command->document_hash, command->document_hash);
    }
}

static void read_list(struct line_reader *reader, struct span *text, struct level level) {
    struct command_line *line = reader->line;
    size_t first_of_list = line->count;
    while (text->size && !reader->arena->failed) {
        struct simple_command command = shell_take_command(reader->arena, text);
        bool opens = command.joint == JOINT_OPEN && level.depth < MOST_DEPTH;
        if (command.count || opens) {
            level.first_step = level.joint == JOINT_PIPE ? level.first_step : line->count;
            if (level.joint == JOINT_SEQUENCE || level.joint == JOINT_OR) {
                hide_exit_codes(line, first_of_list);
            }
            read_command(reader, &level, &command);
        }
        if (opens) {
            read_subshell(reader, text, &level);
        }
        if (command.redirects_output) {
            filter_steps(line, level.first_step, FILTER_REDIRECTED);
        }
        /* Such a step may not have run, or not to its end. */
        if (command.joint == JOINT_BACKGROUND || (level.joint == JOINT_OR && command.count)) {
            filter_steps(line, level.first_step, FILTER_LINES);
            hide_exit_codes(line, level.first_step);
        }
        if (command.joint == JOINT_CLOSE && level.depth) {
            return;
        }
        bool is_blank_line = !command.count && command.joint == JOINT_SEQUENCE;
        level.joint = is_blank_line && level.joint != JOINT_OPEN ? level.joint : command.joint;
    }
}

void command_line_read(struct arena *arena, struct span text, const char *checkout,
                       const char *directory, struct command_line *line) {
    *line = (struct command_line){0};
    struct line_reader reader = {arena, checkout, line, &line->parts, false};
    struct span copy = span_of(arena_copy(arena, text));
    const char *start = folder_follow(arena, checkout, "", directory ? directory : "");
    struct level level = {.directory = start, .joint = JOINT_AND};
    read_list(&reader, &copy, level);
    /* A line that decides its own exit code is a program, even if it only prints. */
    if (!line->count && reader.sets_exit_code) {
        static const char *const shell[] = {"sh"};
        add_step(&reader, &level, NULL, (struct words){shell, 1}, true, span_hash(text));
    }
}
