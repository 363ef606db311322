#include "agents/payload.h"

#include "agents/agents.h"
#include "base/shell.h"
#include "host/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* As much as the hook can parse in its time. */
enum { LARGEST_OUTPUT_FILE = 8 * 1024 * 1024 };

const struct json *first_member(const struct json *object, const char *keys) {
    const struct json *members = json_has_type(object, JSON_OBJECT) ? object->first : NULL;
    for (struct span rest = span_of(keys); rest.size;) {
        struct span key = span_take_until(&rest, ' ');
        for (const struct json *member = members; member; member = member->next) {
            if (span_is(key, member->key) && (!json_text(member) || member->string.size)) {
                return member;
            }
        }
    }
    return NULL;
}

struct span member_text(const struct json *object, const char *keys) {
    const struct json *value = first_member(object, keys);
    return json_text(value) ? value->string : (struct span){0};
}

const char *conversation_name(struct arena *arena, const char *session, const char *subagent) {
    if (!session || !subagent || strcmp(session, subagent) == 0) {
        return session;
    }
    return arena_printf(arena, "%s/%s", session, subagent);
}

/* Codex gives the words of `bash -lc SCRIPT`. */
static struct span join_words(struct arena *arena, const struct json *words) {
    const struct json *flag = words->first ? words->first->next : NULL;
    if (flag && json_count(words) == 3 && tools_include("-c|-lc", span_of(json_text(flag)))) {
        return span_of(json_text(flag->next));
    }
    struct buffer line = {0};
    for (const struct json *word = words->first; word; word = word->next) {
        shell_add_word(&line, span_of(json_text(word)));
    }
    return arena_take(arena, &line);
}

void read_arguments(struct arena *arena, const struct json *arguments,
                    struct finished_command *command) {
    const struct json *line = first_member(arguments, "command cmd");
    command->command =
        json_has_type(line, JSON_ARRAY) ? join_words(arena, line) : span_of(json_text(line));
    const char *folder = member_text(arguments, "workdir dir_path working_directory").data;
    if (folder) {
        command->directory =
            command->directory ? path_join(arena, command->directory, folder) : folder;
    }
}

bool read_exit_line(struct span line, const char *label, struct ending *ending) {
    int status = 0;
    if (!span_take(&line, label)) {
        return false;
    }
    bool is_negative = span_take(&line, "-");
    if (!span_take_int(&line, &status) || span_trim(line).size) {
        return false;
    }
    *ending = (struct ending){.has_exit_code = true, .exit_code = is_negative ? -status : status};
    return true;
}

void read_exit_code(const struct json *number, struct ending *ending) {
    if (json_has_type(number, JSON_NUMBER)) {
        *ending = (struct ending){.has_exit_code = true, .exit_code = json_int(number, 1)};
    }
}

void read_streams(struct arena *arena, const struct json *response,
                  struct finished_command *command) {
    if (json_text(response)) {
        command->output = response->string;
    }
    if (!json_has_type(response, JSON_OBJECT) ||
        json_is_true(json_member(response, "interrupted"))) {
        return;
    }
    read_exit_code(first_member(response, "exitCode exit_code"), &command->ending);
    /* Their order is lost, and tools print their progress on stderr before their result. */
    struct buffer both = {0};
    buffer_add(&both, member_text(response, "stderr"));
    buffer_add_text(&both, both.size ? "\n" : "");
    buffer_add(&both, member_text(response, "output stdout"));
    command->output = arena_take(arena, &both);
}

struct span read_file_end(struct arena *arena, const char *path, size_t limit, bool *is_whole) {
    int file = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file < 0) {
        return (struct span){0};
    }
    struct span text = {0};
    struct stat status;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
        *is_whole = (size_t)status.st_size <= limit;
        size_t size = *is_whole ? (size_t)status.st_size : limit;
        char *bytes = arena_alloc(arena, size + 1);
        if (bytes && pread(file, bytes, size, status.st_size - (off_t)size) == (ssize_t)size) {
            text = (struct span){bytes, size};
        }
        if (!*is_whole) {
            span_take_until(&text, '\n');
        }
    }
    close(file);
    return text;
}

void read_output_file(struct arena *arena, const char *path, struct finished_command *command) {
    bool is_whole = false;
    struct span text = read_file_end(arena, path, LARGEST_OUTPUT_FILE, &is_whole);
    command->output = text.data ? text : command->output;
    command->is_cut = !text.data || !is_whole;
}

void mark_end_as_lost(struct arena *arena, struct finished_command *command) {
    struct span kept = command->output;
    kept.size -= last_line(kept).size;
    command->output = span_of(arena_printf(arena, "%.*s[truncated]", SPAN_FORMAT(kept)));
}

const struct json *find_recent_record(struct arena *arena, const struct json *payload,
                                      size_t within_bytes, const char *text, const char *other) {
    bool is_whole = false;
    const char *path = text ? member_text(payload, "transcript_path").data : NULL;
    for (struct span rest = read_file_end(arena, path, within_bytes, &is_whole); rest.size;) {
        struct span line = last_line(rest);
        struct json *record = NULL;
        struct error ignored;
        if (span_has(line, text) && span_has(line, other) &&
            json_parse(arena, line, &record, &ignored) == SQLITE_OK) {
            return record;
        }
        rest = span_trim_end(span_head(rest, rest.size - line.size));
    }
    return NULL;
}

struct span last_line(struct span text) {
    size_t start = text.size;
    while (start && text.data[start - 1] != '\n') {
        start--;
    }
    return span_from(text, start);
}

struct span text_between(struct span text, const char *opening, const char *closing) {
    size_t start = span_find(text, opening);
    if (start == SPAN_NOT_FOUND) {
        return (struct span){0};
    }
    text = span_from(text, start + strlen(opening));
    size_t size = span_find(text, closing);
    return size == SPAN_NOT_FOUND ? (struct span){0} : span_head(text, size);
}
