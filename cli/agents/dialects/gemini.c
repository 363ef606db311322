/* Gemini CLI. A result is text with lines about the process at its end. Payloads name neither the
 * call nor the subagent, and a transcript does not name its project. */
#include "agents/dialects/dialects.h"
#include "host/files.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

enum { FOLDERS_TO_PROJECT_FILE = 3 };

/* "Output: ...", then lines about the process, inside a tag. Success has no "Exit Code:". */
static void read_text(struct span text, struct finished_command *command) {
    text = span_trim(text);
    if (span_starts(text, "<untrusted_context")) {
        span_take_until(&text, '\n');
    }
    if (span_starts(text, "Command was automatically cancelled")) {
        span_take_until(&text, '\n');
        command->is_cut = true;
    } else if (!span_take(&text, "Output:")) {
        return;
    }
    command->ending.has_exit_code = !command->is_cut;
    for (bool is_trailer = true; is_trailer && text.size;) {
        struct span line = last_line(text);
        if (span_starts(line, "Signal: ") && !span_ends(line, "(none)")) {
            return;
        }
        bool is_exit_line = read_exit_line(line, "Exit Code: ", &command->ending);
        is_trailer = span_is(line, "</untrusted_context>") || span_is(line, "Signal: (none)") ||
                     span_starts(line, "Process Group PGID: ") ||
                     span_starts(line, "Background PIDs: ");
        if (is_trailer || is_exit_line) {
            text = span_trim_end(span_head(text, text.size - line.size));
        }
    }
    span_take(&text, " ");
    command->output = span_is(text, "(empty)") ? span_of("") : text;
}

void gemini_read_result(struct arena *arena, const struct json *payload,
                        struct finished_command *command) {
    (void)arena;
    const struct json *response = json_member(payload, "tool_response");
    if (!json_has_type(json_member(response, "error"), JSON_OBJECT)) {
        read_text(member_text(response, "llmContent"), command);
    }
}

static int64_t written_at(const char *path) {
    struct stat status;
    if (!path || stat(path, &status) != 0) {
        return 0;
    }
#ifdef __APPLE__
    struct timespec time = status.st_mtimespec;
#else
    struct timespec time = status.st_mtim;
#endif
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

/* A call is written to the caller's transcript before it runs, and subagents' transcripts are in a
 * folder named after the session. So the caller is whoever wrote last. */
const char *gemini_find_subagent(struct arena *arena, const struct json *payload) {
    const char *parent = member_text(payload, "transcript_path").data;
    const char *path =
        path_join(arena, path_parent(arena, parent), member_text(payload, "session_id").data);
    DIR *folder = path ? opendir(path) : NULL;
    if (!folder) {
        return NULL;
    }
    const char *subagent = NULL;
    int64_t latest = written_at(parent);
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        struct span name = span_of(entry->d_name);
        int64_t time =
            span_ends(name, ".jsonl") ? written_at(path_join(arena, path, name.data)) : 0;
        if (time > latest) {
            latest = time;
            subagent = arena_copy(arena, span_take_until(&name, '.'));
        }
    }
    closedir(folder);
    return subagent;
}

static const char *project_of(struct arena *arena, const char *path) {
    const char *project = NULL;
    for (int i = 0; i < FOLDERS_TO_PROJECT_FILE && path && !project; i++) {
        path = path_parent(arena, path);
        const char *file = path_join(arena, path, ".project_root");
        struct buffer text = {0};
        struct error ignored;
        if (file && file_read(file, PATH_MAX, &text, &ignored) == SQLITE_OK) {
            project = arena_copy(arena, span_trim(buffer_span(&text)));
        }
        buffer_free(&text);
    }
    return project;
}

static void read_head(struct transcript *transcript, const struct json *record) {
    struct arena *arena = &transcript->record_arena;
    const char *name = member_text(record, "sessionId").data;
    if (span_is(member_text(record, "kind"), "subagent") && transcript->path) {
        const char *folder = path_parent(arena, transcript->path);
        name = folder ? conversation_name(arena, path_name(folder), name) : name;
    }
    transcript_describe(transcript, name, project_of(arena, transcript->path),
                        member_text(record, "startTime").data);
}

/* Of a long result a transcript has both ends, under a line that names a file with the whole. */
static void read_kept_text(struct arena *arena, struct span text, struct finished_command *step) {
    struct finished_command whole = {0};
    if (span_starts(text, "Output too large.")) {
        read_output_file(arena, arena_copy(arena, text_between(text, " see: ", "\n")), &whole);
        span_take_until(&text, '\n');
        text = whole.is_cut ? text : whole.output;
    }
    read_text(span_head(text, span_find(text, "\n\n<hook_context>")), step);
    step->is_cut |= whole.is_cut;
}

/* A message is written again whenever it changes, so a call may come more than once. */
static void read_message(struct transcript *transcript, const struct json *message) {
    for (const struct json *call = json_items(json_member(message, "toolCalls")); call;
         call = call->next) {
        struct span tool = member_text(call, "name");
        const struct json *result = json_items(json_member(call, "result"));
        struct finished_command step = transcript_step(
            transcript, NULL, member_text(call, "id").data, member_text(call, "timestamp").data);
        if (span_is(tool, GEMINI_SHELL_TOOL)) {
            struct span text = member_text(
                json_member(json_member(result, "functionResponse"), "response"), "output");
            read_arguments(&transcript->record_arena, json_member(call, "args"), &step);
            read_kept_text(&transcript->record_arena, text, &step);
        }
        if (step.command.size || (result && tools_include(GEMINI_EDIT_TOOLS, tool))) {
            transcript_add(transcript, &step);
        }
    }
}

void gemini_read_record(struct transcript *transcript, const struct json *record) {
    if (!transcript->session) {
        read_head(transcript, record);
    }
    read_message(transcript, record);
}
