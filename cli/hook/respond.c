#include "hook/respond.h"

#include "base/utf8.h"
#include "hook/last_run.h"
#include "hook/reminders.h"
#include "hook/unguarded.h"
#include "host/files.h"
#include "host/sharing.h"
#include "host/trust.h"
#include "install/survey.h"

enum { LOCK_PATIENCE_MS = 750, LONGEST_PROMPT = 4000, ROOM_FOR_FILE_CUES = 1500 };

struct response {
    const struct event *event;
    struct workspace *workspace;
    struct reminding reminding;
    struct buffer *text;
    struct error *error;
};

static bool has_lessons(const struct response *response) {
    const struct place *place = &response->workspace->place;
    return path_exists(place->store) || path_exists(place->personal_store);
}

static int drop_context(struct response *response) {
    struct workspace *workspace = response->workspace;
    const char *conversation = response->event->conversation;
    if (!conversation || !path_exists(workspace->place.store)) {
        return SQLITE_OK;
    }
    int code = record_context_dropped(workspace, conversation, response->error);
    return code == SQLITE_OK ? reminders_forget(workspace, conversation, response->error) : code;
}

/* An answer to this event reaches nobody, so the briefing waits for the next prompt. */
static int before_compaction(struct response *response) {
    int code = drop_context(response);
    if (code == SQLITE_OK && path_exists(response->workspace->place.store)) {
        reminder_is_new(response->workspace, response->event->conversation, "compacted");
    }
    return code;
}

static bool has_event(const struct agent *agent, enum event_kind kind) {
    const struct hook_event *row = agent->events;
    while (row->name && row->kind != kind) {
        row++;
    }
    return row->name;
}

/* For a context that no start event opened, the first event that can carries the briefing. */
static bool owes_briefing(struct response *response) {
    const struct event *event = response->event;
    struct workspace *workspace = response->workspace;
    if (event->kind == EVENT_PROMPT) {
        return has_event(event->agent, EVENT_BEFORE_COMPACTION) &&
               path_exists(workspace->place.store) &&
               reminder_take(workspace, event->conversation, "compacted");
    }
    return event->had_no_start && !event->command.is_late &&
           (event->kind == EVENT_AFTER_COMMAND || event->kind == EVENT_AFTER_EDIT) &&
           path_exists(workspace->place.store) &&
           reminder_is_new(workspace, event->conversation, "start");
}

/* In how many of the agent's own settings, the project's and the user's, the event has our hook. */
static int count_own_hooks(const struct response *response) {
    const struct event *event = response->event;
    const struct place *place = &response->workspace->place;
    const char *folder = event->agent->misses_subfolders ? place->start : place->checkout;
    struct arena arena = {0};
    int count = 0;
    for (enum scope scope = SCOPE_PROJECT; scope <= SCOPE_USER; scope++) {
        count += survey_hooks(&arena, event->agent, scope, folder, event->source).state ==
                 PART_REGISTERED;
    }
    arena_free(&arena);
    return count;
}

static bool is_said_by_another_hook(struct response *response) {
    const struct event *event = response->event;
    if (event->agent->may_start_twice) {
        return !reminder_is_new(response->workspace, event->conversation, "start");
    }
    return event->conversation && path_exists(response->workspace->place.store) &&
           count_own_hooks(response) > 1 &&
           !reminder_claim_start(response->workspace, event->conversation);
}

static int start(struct response *response) {
    const struct event *event = response->event;
    struct buffer notice = {0};
    sharing_start(response->workspace, &notice);
    add_own_lines(response->text, buffer_span(&notice));
    buffer_free(&notice);
    if (event->keeps_context) {
        return SQLITE_OK;
    }
    int code = record_start(response->workspace, response->text, response->error);
    if (response->text->size && is_said_by_another_hook(response)) {
        buffer_truncate(response->text, 0);
    }
    return code == SQLITE_OK && event->drops_context ? drop_context(response) : code;
}

static int remind_of(struct response *response, struct span value) {
    return remind(response->workspace, &response->reminding, value, response->text,
                  response->error);
}

static int prompt(struct response *response) {
    if (!response->workspace->config.on_prompt || !has_lessons(response)) {
        return SQLITE_OK;
    }
    /* Fused ranks tell which lesson is best, but not whether it is any good. */
    response->workspace->config.fusion = FUSION_WEIGHTED;
    return remind_of(response, utf8_prefix(response->event->prompt, LONGEST_PROMPT));
}

static int before_command(struct response *response) {
    response->reminding.must_be_noted = true;
    int code = remind_of(response, response->event->command.command);
    if (code == SQLITE_OK && !response->reminding.found) {
        note_if_unguarded(response->workspace);
    }
    return code;
}

static int after_command(struct response *response) {
    return record_command(response->workspace, &response->event->command, response->text,
                          response->error);
}

static int after_edit(struct response *response) {
    const struct event *event = response->event;
    size_t count = has_lessons(response) ? event->file_count : 0;
    int code = SQLITE_OK;
    for (size_t i = 0; i < count && code == SQLITE_OK && response->text->size < ROOM_FOR_FILE_CUES;
         i++) {
        code = remind_of(response, span_of(event->files[i]));
    }
    return code == SQLITE_OK ? record_edit(response->workspace, response->error) : code;
}

/* The events with no script here have theirs in hook/record.c. */
static const struct {
    int (*respond)(struct response *response);
    const char *script;
    const char *parameter;
} responses[] = {
    [EVENT_START] = {.respond = start},
    [EVENT_BEFORE_COMPACTION] = {.respond = before_compaction},
    [EVENT_PROMPT] = {prompt, "sql/hook/prompt.sql", "prompt"},
    [EVENT_BEFORE_COMMAND] = {before_command, "sql/hook/before_command.sql", "command"},
    [EVENT_AFTER_COMMAND] = {.respond = after_command},
    [EVENT_AFTER_EDIT] = {after_edit, "sql/hook/after_edit.sql", "file"},
};

static bool is_ours_to_answer(struct arena *arena, struct response *response, bool is_borrowed) {
    const struct event *event = response->event;
    struct workspace *workspace = response->workspace;
    if (event->kind != EVENT_BEFORE_COMMAND) {
        last_run_note(arena, event->agent, &workspace->place, is_borrowed);
    } else if (nothing_is_guarded(workspace)) {
        return false;
    }
    if (is_borrowed && count_own_hooks(response)) {
        return false;
    }
    /* Before a command, any text would refuse it. */
    bool may_speak = event->kind != EVENT_BEFORE_COMMAND && event->kind != EVENT_BEFORE_COMPACTION;
    struct buffer notice = {0};
    bool is_trusted = trust_allows_hook(workspace, may_speak ? &notice : NULL);
    add_own_lines(response->text, arena_take(arena, &notice));
    return is_trusted;
}

int hook_respond(struct arena *arena, struct workspace *workspace, const struct event *event,
                 bool is_borrowed, struct buffer *text, struct error *error) {
    if (event->kind == EVENT_OTHER) {
        return SQLITE_OK;
    }
    struct response response = {
        .event = event,
        .workspace = workspace,
        .reminding = {.script = responses[event->kind].script,
                      .parameter = responses[event->kind].parameter,
                      .conversation = event->conversation},
        .text = text,
        .error = error,
    };
    workspace->patience_ms = LOCK_PATIENCE_MS;
    int code = workspace_load(workspace, event->directory, error);
    workspace->migrates_in_background = true;
    if (code == SQLITE_OK && is_ours_to_answer(arena, &response, is_borrowed)) {
        code = owes_briefing(&response) ? record_start(workspace, text, error) : code;
        code = code == SQLITE_OK ? responses[event->kind].respond(&response) : code;
    }
    return code;
}
