#include "hook/reminders.h"

#include "base/utf8.h"
#include "hook/record.h"

enum { MOST_SAID = 3, SUBJECT_BITS = 31, OPTIONAL_PATIENCE_MS = 100 };

struct reminder {
    int64_t key;
    const char *text;
    bool is_new;
};

struct reminders {
    const struct reminding *reminding;
    struct variables variables;
    struct reminder *items;
    size_t count;
};

/* A key is the conversation's hash and then the subject's, so a conversation is a range of keys. */
static int64_t first_key(const char *conversation) {
    return (int64_t)(span_hash(span_of(conversation)) >> 32 << SUBJECT_BITS);
}

static int64_t key_of(const char *conversation, const char *subject) {
    return first_key(conversation) + (int64_t)(span_hash(span_of(subject)) >> (64 - SUBJECT_BITS));
}

static int add_reminder(struct reminders *all, const char *subject, const char *text,
                        struct error *error) {
    struct arena *arena = &all->variables.arena;
    struct reminder *items = arena_extend(arena, all->items, all->count, sizeof *items);
    text = arena_copy(arena, span_of(text));
    if (!items || arena->failed) {
        return error_no_memory(error);
    }
    items[all->count++] =
        (struct reminder){key_of(all->reminding->conversation, subject), text, true};
    all->items = items;
    return SQLITE_OK;
}

static int take_row(void *context, sqlite3_stmt *row, struct error *error) {
    return add_reminder(context, (const char *)sqlite3_column_text(row, 0),
                        (const char *)sqlite3_column_text(row, 1), error);
}

static int find(struct store *store, void *context, struct error *error) {
    struct reminders *all = context;
    return script_visit(store, all->reminding->script, &all->variables, take_row, all, error);
}

/* What is left unsaid stays new for the next time. Guards are all noted, so that the second try
 * goes through. */
static int note(struct store *store, void *context, struct error *error) {
    struct reminders *all = context;
    int code = SQLITE_OK;
    size_t said = 0;
    for (size_t i = 0; i < all->count && code == SQLITE_OK; i++) {
        struct span noted = {0};
        if (said < MOST_SAID || all->reminding->must_be_noted) {
            variables_set_int(&all->variables, "key", all->items[i].key);
            code = script_result(store, "sql/hook/reminded.sql", &all->variables, &noted, error);
        }
        all->items[i].is_new = noted.data || code != SQLITE_OK;
        said += all->items[i].is_new;
    }
    return code;
}

/* A store that cannot be written is no reason to hold a lesson back, or to wait. */
static int note_all(struct workspace *workspace, struct reminders *all, struct error *error) {
    if (all->reminding->must_be_noted) {
        return workspace_transact(workspace, ACCESS_UNSYNCED, note, all, error);
    }
    if (all->reminding->conversation) {
        workspace->file.patience_ms = OPTIONAL_PATIENCE_MS;
        workspace_transact(workspace, ACCESS_UNSYNCED, note, all, error);
    }
    return SQLITE_OK;
}

int remind(struct workspace *workspace, struct reminding *reminding, struct span value,
           struct buffer *out, struct error *error) {
    struct reminders all = {.reminding = reminding};
    variables_set_text(&all.variables, reminding->parameter, value);
    int code = workspace_transact(workspace, ACCESS_READ, find, &all, error);
    reminding->found = all.count;
    if (code == SQLITE_OK && all.count) {
        code = note_all(workspace, &all, error);
    }
    for (size_t i = 0, said = 0; code == SQLITE_OK && i < all.count && said < MOST_SAID; i++) {
        if (all.items[i].is_new) {
            add_own_lines(out, span_of(all.items[i].text));
            said++;
        }
    }
    variables_free(&all.variables);
    return code;
}

/* It only reads, so that the usual case needs no lock. */
static bool is_noted(struct workspace *workspace, const char *conversation, const char *subject) {
    struct variables variables = {0};
    struct span found = {0};
    struct error ignored;
    variables_set_int(&variables, "key", key_of(conversation, subject));
    workspace_script(workspace, ACCESS_READ, "sql/hook/was_reminded.sql", &variables, &found,
                     &ignored);
    variables_free(&variables);
    return found.size;
}

bool reminder_is_new(struct workspace *workspace, const char *conversation, const char *subject) {
    if (is_noted(workspace, conversation, subject)) {
        return false;
    }
    struct reminders all = {.reminding = &(struct reminding){.conversation = conversation}};
    struct error ignored;
    bool is_new = add_reminder(&all, subject, NULL, &ignored) != SQLITE_OK ||
                  note_all(workspace, &all, &ignored) != SQLITE_OK || all.items[0].is_new;
    variables_free(&all.variables);
    return is_new;
}

/* Its key is outside the conversation's range, so that a compaction does not forget it. */
bool reminder_claim_start(struct workspace *workspace, const char *conversation) {
    struct variables variables = {0};
    struct span claimed = {0};
    struct error ignored;
    workspace->file.patience_ms = OPTIONAL_PATIENCE_MS;
    variables_set_int(&variables, "key", -1 - first_key(conversation));
    int code = workspace_script(workspace, ACCESS_UNSYNCED, "sql/hook/started.sql", &variables,
                                &claimed, &ignored);
    variables_free(&variables);
    return code != SQLITE_OK || claimed.size;
}

/* SQLITE_DONE when there was none. */
static int forget(struct workspace *workspace, int64_t key, int64_t count, struct error *error) {
    struct variables variables = {0};
    struct span found = {0};
    variables_set_int(&variables, "first_key", key);
    variables_set_int(&variables, "key_count", count);
    int code = workspace_script(workspace, ACCESS_UNSYNCED, "sql/hook/forget_reminders.sql",
                                &variables, &found, error);
    variables_free(&variables);
    return code == SQLITE_OK && !found.data ? SQLITE_DONE : code;
}

bool reminder_take(struct workspace *workspace, const char *conversation, const char *subject) {
    if (!is_noted(workspace, conversation, subject)) {
        return false;
    }
    struct error ignored;
    workspace->patience_ms = workspace->file.patience_ms = OPTIONAL_PATIENCE_MS;
    return forget(workspace, key_of(conversation, subject), 1, &ignored) == SQLITE_OK;
}

int reminders_forget(struct workspace *workspace, const char *conversation, struct error *error) {
    int code = forget(workspace, first_key(conversation), (int64_t)1 << SUBJECT_BITS, error);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

void add_own_lines(struct buffer *out, struct span lines) {
    while (lines.size) {
        struct span line = span_take_until(&lines, '\n');
        if (line.size) {
            buffer_add_text(out, out->size ? "\n" OWN_LINE_PREFIX : OWN_LINE_PREFIX);
            utf8_add_printable(out, line);
        }
    }
}
