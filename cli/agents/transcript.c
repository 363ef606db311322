#include "agents/transcript.h"

#include <time.h>

static const struct agent *agent_of(const struct json *record) {
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        struct span marks = span_of(agent->transcript_marks);
        bool has_all = marks.size;
        while (has_all && marks.size) {
            char key[32];
            struct span mark = span_take_until(&marks, ' ');
            sqlite3_snprintf(sizeof key, key, "%.*s", SPAN_FORMAT(mark));
            has_all = json_member(record, key);
        }
        if (has_all) {
            return agent;
        }
    }
    return NULL;
}

void transcript_read(struct transcript *transcript, struct span text) {
    struct json *record = NULL;
    struct error ignored;
    if (json_parse(&transcript->record_arena, text, &record, &ignored) != SQLITE_OK) {
        transcript->unreadable_lines++;
    } else {
        transcript->records++;
        transcript->agent = transcript->agent ? transcript->agent : agent_of(record);
        if (transcript->agent) {
            transcript->agent->read_record(transcript, record);
        }
        transcript->useful_records += transcript->is_record_useful;
        transcript->is_record_useful = false;
    }
    arena_free(&transcript->record_arena);
    transcript->record_arena = (struct arena){0};
}

void transcript_finish(struct transcript *transcript) {
    struct span line = span_trim(buffer_span(&transcript->line));
    if (transcript->is_line_too_long) {
        transcript->unreadable_lines++;
    } else if (line.size) {
        transcript_read(transcript, line);
    }
    transcript->is_line_too_long = false;
    buffer_truncate(&transcript->line, 0);
}

static void add_to_line(struct transcript *transcript, struct span part) {
    transcript->is_line_too_long |= transcript->line.size + part.size > LONGEST_RECORD;
    if (!transcript->is_line_too_long) {
        buffer_add(&transcript->line, part);
    }
}

/* Returns the byte, or a letter for one that is part of a string. */
static char scan_byte(struct document_scan *scan, char c) {
    if (!scan->is_in_string) {
        scan->is_in_string = c == '"';
        scan->depth += c == '{' || c == '[';
        scan->depth -= scan->depth && (c == '}' || c == ']');
        return c;
    }
    scan->is_in_string = scan->is_escaped || c != '"';
    scan->is_escaped = !scan->is_escaped && c == '\\';
    return 's';
}

/* `opencode export` and older versions of Gemini write one object. What precedes its "messages" is
 * read as one record, and each message as another. */
static void add_to_document(struct transcript *transcript, char c) {
    struct document_scan *scan = &transcript->document;
    struct span line = buffer_span(&transcript->line);
    char sign = scan_byte(scan, c);
    if (c == '\n' && scan->place == BEFORE_MESSAGES && !scan->spans_lines) {
        scan->spans_lines = span_is(line, "{");
        if (!scan->spans_lines) {
            scan->place = AFTER_DOCUMENT;
            transcript_finish(transcript);
        }
    } else if (sign == ' ' || sign == '\t' || sign == '\r' || sign == '\n') {
        return;
    } else if (scan->place == AFTER_MESSAGES) {
        scan->place = scan->depth ? AFTER_MESSAGES : AFTER_DOCUMENT;
    } else if (scan->place == IN_MESSAGES && scan->depth <= 2 && (sign == ',' || scan->depth < 2)) {
        scan->place = sign == ',' ? IN_MESSAGES : AFTER_MESSAGES;
        transcript_finish(transcript);
    } else if (sign == '[' && scan->depth == 2 && span_ends(line, "\"messages\":")) {
        scan->place = IN_MESSAGES;
        add_to_line(transcript, span_of("[]}"));
        transcript_finish(transcript);
    } else {
        add_to_line(transcript, (struct span){&c, 1});
    }
}

void transcript_feed(struct transcript *transcript, struct span bytes) {
    for (; bytes.size && transcript->document.place != AFTER_DOCUMENT;
         bytes = span_from(bytes, 1)) {
        add_to_document(transcript, bytes.data[0]);
    }
    while (bytes.size) {
        size_t size = bytes.size;
        struct span part = span_take_until(&bytes, '\n');
        add_to_line(transcript, part);
        if (part.size < size) {
            transcript_finish(transcript);
        }
    }
}

void transcript_free(struct transcript *transcript) {
    for (size_t i = 0; i < MOST_WAITING_CALLS; i++) {
        arena_free(&transcript->waiting[i].arena);
    }
    buffer_free(&transcript->line);
    arena_free(&transcript->record_arena);
    arena_free(&transcript->arena);
}

static void keep_first(struct transcript *transcript, const char **kept, const char *text) {
    *kept = *kept ? *kept : arena_copy(&transcript->arena, span_of(text));
}

void transcript_describe(struct transcript *transcript, const char *session, const char *directory,
                         const char *time) {
    keep_first(transcript, &transcript->session, session);
    keep_first(transcript, &transcript->directory, directory);
    keep_first(transcript, &transcript->started_at, time);
}

struct finished_command transcript_step(struct transcript *transcript, const char *subagent,
                                        const char *key, const char *time) {
    return (struct finished_command){
        .conversation = conversation_name(&transcript->record_arena, transcript->session, subagent),
        .directory = transcript->directory,
        .key = key,
        .time = time ? time : transcript->started_at,
    };
}

void transcript_add(struct transcript *transcript, const struct finished_command *step) {
    bool is_finished = !step->command.data || step->output.data;
    if (is_finished && step->conversation && step->key && transcript->take) {
        transcript->is_record_useful = true;
        transcript->take(transcript->context, step);
    }
}

void transcript_wait(struct transcript *transcript, const struct finished_command *step) {
    transcript->is_record_useful = true;
    transcript_resume(transcript, &(struct finished_command){.key = step->key}); /* a stale one */
    /* A call gives way only when no place is free. */
    for (size_t i = 0; i < MOST_WAITING_CALLS && transcript->waiting[transcript->next_waiting].key;
         i++) {
        transcript->next_waiting = (transcript->next_waiting + 1) % MOST_WAITING_CALLS;
    }
    struct waiting_call *call = &transcript->waiting[transcript->next_waiting];
    transcript->next_waiting = (transcript->next_waiting + 1) % MOST_WAITING_CALLS;
    arena_free(&call->arena);
    *call = (struct waiting_call){0};
    call->command = span_of(arena_copy(&call->arena, step->command));
    call->directory = arena_copy(&call->arena, span_of(step->directory));
    call->key = call->arena.failed ? NULL : arena_copy(&call->arena, span_of(step->key));
}

bool transcript_resume(struct transcript *transcript, struct finished_command *step) {
    for (size_t i = 0; step->key && i < MOST_WAITING_CALLS; i++) {
        struct waiting_call *call = &transcript->waiting[i];
        if (call->key && strcmp(call->key, step->key) == 0) {
            step->command = span_of(arena_copy(&transcript->record_arena, call->command));
            step->directory = arena_copy(&transcript->record_arena, span_of(call->directory));
            arena_free(&call->arena);
            *call = (struct waiting_call){0};
            return !transcript->record_arena.failed;
        }
    }
    return false;
}

const char *time_of_milliseconds(struct arena *arena, double milliseconds) {
    const double year_10000 = 253402300800000.0;
    if (!(milliseconds > 0 && milliseconds < year_10000)) {
        return NULL;
    }
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm parts = {0};
    char day[32] = "";
    (void)strftime(day, sizeof day, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    return arena_printf(arena, "%s.%03dZ", day, (int)((int64_t)milliseconds % 1000));
}
