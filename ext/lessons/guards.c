#include "lessons/guards.h"

#include "base/shell.h"
#include "base/unguarded.h"
#include "incidents/step.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_NESTED_LINES = 4 };

static struct span writable_copy(struct arena *arena, struct span text) {
    const char *copy = arena_copy(arena, text);
    return copy ? (struct span){copy, text.size} : span_of("");
}

int guard_add_tidied(struct buffer *out, struct arena *arena, struct span guard,
                     struct error *error) {
    struct span rest = writable_copy(arena, guard);
    struct simple_command command = shell_take_command(arena, &rest);
    if (!command.count || command.joint != JOINT_END || command.redirects_output) {
        return error_set(error, SQLITE_ERROR,
                         "guard must be the first words of one command, such as 'npm install'");
    }
    for (size_t i = 0; i < command.count; i++) {
        shell_add_word(out, span_of(command.words[i]));
    }
    return SQLITE_OK;
}

static bool is_program(const char *word, const char *name) {
    struct span path = span_of(name);
    bool is_here = span_take(&path, "./");
    return strcmp(word, name) == 0 || (is_here && span_is(path, word)) ||
           words_match((struct words){&word, 1}, name);
}

/* Options may stand between the program and its subcommand, as in `git -C api push`. */
static bool begins_with(struct words words, struct words guard) {
    if (!words.count || !is_program(words.items[0], guard.items[0])) {
        return false;
    }
    size_t at = 1;
    while (guard.count > 1 && *guard.items[1] != '-' && at < words.count &&
           *words.items[at] == '-') {
        at += span_is(span_of(words.items[at]), "-C") || span_is(span_of(words.items[at]), "-c");
        at++;
    }
    for (size_t i = 1; i < guard.count; i++, at++) {
        if (at >= words.count || strcmp(words.items[at], guard.items[i]) != 0) {
            return false;
        }
    }
    return true;
}

/* The line that a command hands to a shell, or NULL. */
static const char *nested_line(struct words words) {
    bool is_shell =
        words_match(words, "sh") || words_match(words, "bash") || words_match(words, "zsh");
    for (size_t i = 1; is_shell && i + 1 < words.count; i++) {
        const char *word = words.items[i];
        if (word[0] == '-' && word[1] != '-' && strchr(word, 'c')) {
            return words.items[i + 1];
        }
    }
    return words.count == 2 && words_match(words, "eval") ? words.items[1] : NULL;
}

/* The line in the first $(...) of a word as it was written, unless a quote or a backslash before it
 * may make it plain text. */
static struct span substituted_line(const char *spelling) {
    struct span rest = span_of(spelling + strcspn(spelling, "$'\\"));
    return span_take(&rest, "$(") ? span_take_until(&rest, ')') : span_of("");
}

static bool line_matches(struct arena *arena, struct words guard, struct span line, int depth) {
    for (struct span rest = writable_copy(arena, line); rest.size && !arena->failed;) {
        struct simple_command command = shell_take_command(arena, &rest);
        struct words words = {command.words, command.count};
        bool adds_operands = false;
        struct words inner = words_unwrap(words, &adds_operands);
        for (size_t skipped = 0; skipped <= words.count - inner.count; skipped++) {
            if (begins_with(words_from(words, skipped), guard)) {
                return true;
            }
        }
        const char *nested = depth < MOST_NESTED_LINES ? nested_line(inner) : NULL;
        if (nested && line_matches(arena, guard, span_of(nested), depth + 1)) {
            return true;
        }
        for (size_t i = 0; i < command.count && depth < MOST_NESTED_LINES; i++) {
            struct span substituted = substituted_line(command.spellings[i]);
            if (substituted.size && line_matches(arena, guard, substituted, depth + 1)) {
                return true;
            }
        }
    }
    return false;
}

bool guard_matches(struct arena *arena, struct span guard, struct span line) {
    struct arena scratch = {0};
    guard = writable_copy(&scratch, guard);
    struct simple_command command = shell_take_command(&scratch, &guard);
    bool matches = command.count &&
                   line_matches(&scratch, (struct words){command.words, command.count}, line, 0);
    arena->failed = arena->failed || scratch.failed;
    arena_free(&scratch);
    return matches;
}

void guard_mark_set(sqlite3 *db, bool is_guarded) {
    const char *store = sqlite3_db_filename(db, "main");
    char path[PATH_MAX];
    if (!store || !*store || sqlite3_txn_state(db, "main") != SQLITE_TXN_WRITE ||
        snprintf(path, sizeof path, "%s" UNGUARDED_SUFFIX, store) >= (int)sizeof path) {
        return;
    }
    unlink(path);
    int file = is_guarded ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0) {
        close(file);
    }
}
