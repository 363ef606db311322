#include "learn/player.h"

enum { MOST_WAITING_STEPS = 200, MOST_WAITING_BYTES = 1024 * 1024, FILE_HEAD = 128 };

void player_use_copy(struct player *player) {
    struct command_context *command = player->command;
    struct store *store = command_open(command, ACCESS_READ);
    player->copy = command_open(command, ACCESS_NONE);
    if (!player->copy || store == player->copy) {
        return;
    }
    sqlite3_backup *backup = sqlite3_backup_init(player->copy->db, "main", store->db, "main");
    int code = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
    sqlite3_backup_finish(backup);
    if (code != SQLITE_DONE) {
        command->code = error_set(&command->error, code, "cannot copy the store for a dry run: %s",
                                  sqlite3_errstr(code));
    }
}

static int write_step(struct player *player, struct store *store,
                      const struct finished_command *step, struct error *error) {
    struct variables variables = {0};
    struct span conversation = span_of(step->conversation);
    variables_set_text(&variables, "conversation", conversation);
    variables_set_int(&variables, "conversation_hash", (int64_t)span_hash(conversation));
    variables_set_text(&variables, "key", span_of(step->key));
    variables_set_int(&variables, "key_hash", (int64_t)span_hash(span_of(step->key)));
    variables_set_text(&variables, "time", span_of(step->time));
    variables_set_int(&variables, "content_hash",
                      (int64_t)(span_hash(span_of(step->time)) ^ span_hash(step->command)));
    struct span claimed = {0};
    int code = script_result(store, "sql/learn/claim_step.sql", &variables, &claimed, error);
    variables_free(&variables);
    if (code != SQLITE_OK || !claimed.size) {
        player->seen_before++;
        return code;
    }
    bool is_edit = !step->output.data;
    code = is_edit ? record_past_edit(store, error) : record_past_command(store, step, error);
    /* One odd step, such as one with a bad date, must not stop the rest. */
    if (code == SQLITE_ERROR || code == SQLITE_TOOBIG || code == SQLITE_MISMATCH) {
        player->refused_steps++;
        return SQLITE_OK;
    }
    player->edits += is_edit;
    player->commands += step->command.data != NULL;
    player->logs += step->report.data != NULL;
    return code;
}

static int write_steps(struct store *store, void *context, struct error *error) {
    struct player *player = context;
    struct variables variables = {0};
    variables_set_text(&variables, "project", span_of(player->command->workspace.place.root));
    variables_set_text(&variables, "checkout", span_of(player->source->checkout));
    int code = script_result(store, "sql/learn/use_checkout.sql", &variables, NULL, error);
    variables_free(&variables);
    if (code == SQLITE_OK && !player->has_begun) {
        player->has_begun = true;
        code = script_visit(store, "sql/learn/begin.sql", NULL, NULL, NULL, error);
    }
    for (size_t i = 0; i < player->step_count && code == SQLITE_OK; i++) {
        code = write_step(player, store, &player->steps[i], error);
    }
    return code;
}

static void flush(struct player *player) {
    struct command_context *command = player->command;
    if (player->arena.failed && command_is_ok(command)) {
        command->code = error_no_memory(&command->error);
    }
    if (player->step_count && !player->copy) {
        command_transact(command, ACCESS_UNSYNCED, write_steps, player);
    } else if (player->step_count && command_is_ok(command)) {
        command->code = write_steps(player->copy, player, &command->error);
    }
    arena_free(&player->arena);
    player->arena = (struct arena){0};
    player->steps = NULL;
    player->step_count = player->step_bytes = 0;
    progress_tick(&command->progress);
}

static void note_conversation(struct player *player, const char *name) {
    uint64_t hash = span_hash(span_of(name));
    if (name && hash != player->last_conversation) {
        player->last_conversation = hash;
        buffer_add_text(&player->conversations, player->conversations.size ? "," : "");
        json_add_string(&player->conversations, span_of(name));
    }
}

static struct span copy_of(struct arena *arena, struct span text) {
    const char *copy = arena_copy(arena, text);
    return (struct span){copy, copy ? text.size : 0};
}

static void take_step(void *context, const struct finished_command *step) {
    struct player *player = context;
    struct arena *arena = &player->arena;
    struct finished_command *steps =
        arena_extend(arena, player->steps, player->step_count, sizeof *steps);
    if (!steps) {
        return;
    }
    struct finished_command *copy = &steps[player->step_count++];
    *copy = *step;
    copy->command = copy_of(arena, step->command);
    copy->output = copy_of(arena, step->output);
    copy->report = copy_of(arena, step->report);
    copy->directory = arena_copy(arena, span_of(step->directory));
    copy->conversation = arena_copy(arena, span_of(step->conversation));
    copy->time = arena_copy(arena, span_of(step->time));
    copy->key = arena_printf(arena, "past:%s", step->key);
    player->steps = steps;
    player->step_bytes += step->command.size + step->output.size;
    note_conversation(player, step->conversation);
    if (player->step_count == MOST_WAITING_STEPS || player->step_bytes > MOST_WAITING_BYTES) {
        flush(player);
    }
}

static int play_transcript(struct player *player, const struct source *source,
                           struct error *error) {
    struct transcript transcript = {.take = take_step, .context = player};
    int code = source_read(source, &transcript, &player->command->progress, error);
    note_conversation(player, transcript.session);
    player->unreadable_lines += transcript.unreadable_lines;
    player->other_records += transcript.records - transcript.useful_records;
    transcript_free(&transcript);
    return code;
}

struct log_reading {
    struct log_reader *reader;
    struct progress *progress;
    uint64_t hash;
    bool is_binary;
};

static bool feed_log(void *context, struct span bytes) {
    struct log_reading *reading = context;
    reading->is_binary =
        !reading->hash && bytes.size && memchr(bytes.data, 0, span_head(bytes, FILE_HEAD).size);
    log_reader_feed(reading->reader, bytes);
    reading->hash = reading->hash * 31 + span_hash(bytes);
    reading->progress->done_bytes += (int64_t)bytes.size;
    progress_tick(reading->progress);
    return !reading->is_binary;
}

/* A log is a conversation of one run, and is known by its text wherever it lies. */
static int play_log(struct player *player, const struct source *source, struct error *error) {
    struct log_reading reading = {.progress = &player->command->progress};
    struct classifier *classifier = NULL;
    struct report report;
    int code = workspace_classifier(&player->command->workspace, &classifier, error);
    if (code == SQLITE_OK) {
        code = log_reader_start(classifier, &(struct log_source){.evaluator = "auto"},
                                &reading.reader, error);
    }
    code = code == SQLITE_OK ? source_stream(source->path, feed_log, &reading, error) : code;
    if (code == SQLITE_OK && reading.is_binary) {
        code = error_set(error, SQLITE_ERROR, "%s is not text: if it is an archive, unpack it",
                         source->path);
    }
    if (code == SQLITE_OK) {
        code = log_reader_finish(reading.reader, &(struct ending){0}, classifier, &report, error);
    }
    if (code == SQLITE_OK) {
        char name[32];
        struct buffer json = {0};
        sqlite3_snprintf(sizeof name, name, "log:%llx", (unsigned long long)reading.hash);
        report_add_json(&json, &report);
        player->arena.failed |= json.failed;
        take_step(player, &(struct finished_command){.output = span_of(""),
                                                     .report = buffer_span(&json),
                                                     .conversation = name,
                                                     .key = name,
                                                     .time = source->started_at});
        buffer_free(&json);
    }
    log_reader_close(reading.reader);
    return code;
}

void player_play(struct player *player, const struct source *source) {
    struct error error;
    player->source = source;
    if ((source->kind == SOURCE_LOG ? play_log : play_transcript)(player, source, &error)) {
        player->unreadable_files++;
        command_note(player->command, "%s", error.message);
    }
    flush(player);
}

void player_free(struct player *player) {
    buffer_free(&player->conversations);
    arena_free(&player->arena);
}
