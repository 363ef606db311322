#include "parse/data/engine.h"

#include "parse/data/tally.h"

enum {
    LONGEST_MATCHED = 4096,
    USUAL_MESSAGE_LINES = 4,
    MOST_UNSURE_LINES = 40,
    MOST_TITLE_LINES = 5,
    LONGEST_COMPLAINT = 400
};

/* What a `context` line held, for the diagnostics after it. */
struct context {
    struct field texts[GROUP_PLACE];
    int line, column;
};

struct line_pattern *engine_candidates(struct log *log, struct line *line) {
    if (!line->was_filtered) {
        line->was_filtered = true;
        line->candidates =
            prefilter_search(log->catalog->prefilter, span_head(line->text, LONGEST_MATCHED));
    }
    return line->candidates;
}

/* A pattern that runs past its limit is skipped for the rest of the log, which then proves less. */
static bool matches(struct log *log, struct line_pattern *pattern, struct span text,
                    struct captures *captures) {
    struct catalog *catalog = log->catalog;
    struct error error;
    bool found = false;
    if (pattern->overran_in == log->number) {
        return false;
    }
    int code = pattern->regex ? SQLITE_OK
                              : pattern_compile(pattern, catalog->engine, &catalog->arena, &error);
    if (code == SQLITE_OK) {
        text = first_words(text, LONGEST_MATCHED);
        code = pattern_match(pattern, text, captures, &found, &error);
    }
    if (code == SQLITE_NOMEM) {
        log->is_out_of_memory = true;
    } else if (code != SQLITE_OK) {
        log->skipped_regex = true;
        pattern->overran_in = pattern->entry->is_users ? log->number : 0;
        error_set(&log->warning, code, "a regex of format '%s' was skipped (%s): simplify it",
                  pattern->entry->format->name, error.message);
    }
    return found;
}

static bool any_matches(struct log *log, struct line_pattern *pattern, struct span text,
                        struct captures *captures) {
    while (pattern && !matches(log, pattern, text, captures)) {
        pattern = pattern->next;
    }
    return pattern != NULL;
}

void engine_read_command(struct log *log, struct span command) {
    command = span_head(command, LONGEST_MATCHED);
    for (struct line_pattern *pattern = prefilter_search(log->catalog->prefilter, command); pattern;
         pattern = pattern->next_candidate) {
        if (pattern->role == ROLE_COMMAND &&
            matches(log, pattern, command, &(struct captures){0})) {
            struct parser *parser = log_parser(log, pattern->entry->format);
            if (parser) {
                parser->is_open = true;
            }
        }
    }
}

static void keep_context(struct parser *parser, const struct captures *captures) {
    if (!parser->context) {
        parser->context = arena_alloc(parser->log->arena, sizeof *parser->context);
    }
    for (enum group group = 0; parser->context && group < GROUP_PLACE; group++) {
        if (captures->texts[group].data) {
            field_set(&parser->context->texts[group], captures->texts[group]);
        }
    }
    if (parser->context && captures->numbers[GROUP_LINE]) {
        parser->context->line = captures->numbers[GROUP_LINE];
        parser->context->column = captures->numbers[GROUP_COLUMN];
    }
}

static void add_context(const struct context *context, struct captures *captures) {
    for (enum group group = 0; group < GROUP_PLACE; group++) {
        if (!captures->texts[group].size) {
            captures->texts[group] = field_span(&context->texts[group]);
        }
    }
    if (!captures->numbers[GROUP_LINE]) {
        captures->numbers[GROUP_LINE] = context->line;
        captures->numbers[GROUP_COLUMN] = context->column;
    }
}

/* Sets the field from a template such as "undefined symbol {code}", or else from its own group. */
static void fill(struct field *field, struct span template, const struct captures *captures,
                 enum group own) {
    field_set(field, template.size ? (struct span){0} : span_trim(captures->texts[own]));
    while (template.size) {
        field_add(field, "", span_take_until(&template, '{'));
        enum group group = group_named(span_take_until(&template, '}'));
        field_add(field, "", group < GROUP_PASSED ? captures->texts[group] : (struct span){0});
    }
}

static bool starts_like(struct span word, const char *const *starts) {
    while (*starts && !span_is_ignoring_case(span_head(word, strlen(*starts)), *starts)) {
        starts++;
    }
    return *starts != NULL;
}

static void set_severity(struct draft *draft, struct span word) {
    if (word.size) {
        draft->is_warning =
            starts_like(word, LIST("w", "⚠", "minor", "style", "convention", "refactor"));
        draft->is_open =
            draft->is_warning || !starts_like(word, LIST("not", "info", "hint", "help"));
    }
}

static struct place place_of(const struct captures *captures) {
    return (struct place){span_trim(captures->texts[GROUP_FILE]), captures->numbers[GROUP_LINE],
                          captures->numbers[GROUP_COLUMN]};
}

static void add_test(struct draft *draft, const struct entry *entry, struct span name) {
    field_add(&draft->test, " ", span_trim(name));
    if (draft->test.size) {
        draft->mention = draft->mention == MENTION_NONE ? MENTION_DETAIL : draft->mention;
        draft->stage = entry->has_stage ? entry->stage : STAGE_TESTS;
    }
}

/* A place before the message is where the test starts. A frame is better. */
static void note_test_start(struct draft *draft) {
    draft->is_in_library |= draft->proof == PROOF_GUESS && draft->test.size && !draft->message.size;
}

/* False when the lines before it are not those that its entry asks for. */
static bool begin_diagnostic(struct parser *parser, const struct line_pattern *pattern,
                             struct captures *captures) {
    struct log *log = parser->log;
    const struct entry *entry = pattern->entry;
    struct line_pattern *above = entry->patterns[ROLE_ABOVE];
    struct line_pattern *heading = entry->patterns[ROLE_HEADING];
    if ((above && !any_matches(log, above, field_span(&log->above), captures)) ||
        (heading && !any_matches(log, heading, field_span(&log->heading), captures))) {
        return false;
    }
    /* The fallback's file is only a guess, and is for lines that give a number. */
    if (parser->context &&
        (parser->format != log->catalog->fallback || captures->numbers[GROUP_LINE])) {
        add_context(parser->context, captures);
    }
    struct draft *draft =
        draft_begin(parser, entry->has_stage ? entry->stage : STAGE_LATE_CHECKS, (struct span){0});
    fill(&draft->message, entry->message, captures, GROUP_MESSAGE);
    struct place place = place_of(captures);
    if (pattern->role == ROLE_CAUSE && !place.line &&
        !find_place(field_span(&draft->message), &place)) {
        place = place_of(captures);
    }
    draft_set_place(draft, &place);
    draft->is_in_library = entry->patterns[ROLE_CONTINUES] && entry->proof != PROOF_FIRM &&
                           is_library_file(place.file);
    fill(&draft->code, entry->code, captures, GROUP_CODE);
    draft->mention = pattern->role == ROLE_FAILED_TEST ? MENTION_LIST : MENTION_NONE;
    add_test(draft, entry, captures->texts[GROUP_TEST]);
    draft->cause_rank = pattern->role == ROLE_CAUSE ? pattern->rank + 1 : 0;
    bool is_trusted = entry->proof == PROOF_GUESS && parser->is_named && !draft->cause_rank &&
                      (draft->message.size || parser->format != log->catalog->fallback);
    draft->proof = is_trusted ? PROOF_LOGGED : entry->proof;
    draft->is_misuse = entry->is_misuse;
    draft->is_vague = pattern->role == ROLE_SIGHTING;
    draft->proof = draft->is_vague ? PROOF_GUESS : draft->proof;
    note_test_start(draft);
    set_severity(draft, entry->severity);
    set_severity(draft, span_trim(captures->texts[GROUP_SEVERITY]));
    parser->block = (struct block_of_lines){.entry = entry,
                                            .source = log->source,
                                            .serial = draft->serial,
                                            .message_lines = draft->message.size > 0,
                                            .follows_message = draft->message.size > 0};
    if (entry->ends) {
        tool_ended(parser, 0, (struct span){0});
    }
    return true;
}

static void continue_message(struct parser *parser, const struct captures *captures) {
    struct block_of_lines *block = &parser->block;
    struct field *message = &parser->draft.message;
    int most = block->entry->message_lines ? block->entry->message_lines : USUAL_MESSAGE_LINES;
    struct span first = span_trim(captures->texts[GROUP_MESSAGE]);
    struct span more = span_trim(captures->texts[GROUP_MORE]);
    struct span wrapped = span_trim(captures->texts[GROUP_WRAPPED]);
    /* A cause is one line, unless that only announces the next. */
    bool is_whole = parser->draft.cause_rank && !span_ends(field_span(message), ":");
    if (!message->size) {
        field_set(message, first.size ? first : more.size ? more : wrapped);
        block->message_lines = block->follows_message = message->size > 0;
    } else if (more.size && block->follows_message && block->message_lines++ < most) {
        field_add(message, "\n", more);
    } else if (wrapped.size && block->follows_message && !is_whole) {
        field_add(message, " ", wrapped);
    } else if (more.size || !captures->texts[GROUP_MORE].data) { /* an empty `more` skips a line */
        block->follows_message = false;
    }
}

static void continue_place(struct draft *draft, struct place place) {
    if (!place.file.size && !draft->line) {
        draft->line = place.line;
        draft->column = place.column;
    } else if (place.file.size && !draft->file.size) {
        draft_descend(draft, &place);
    } else if (place.file.size && place.line) {
        draft_ascend(draft, &place);
    }
}

/* Whether the line belongs to the diagnostic before it. */
static bool continue_block(struct parser *parser, const struct line *line) {
    struct log *log = parser->log;
    struct draft *draft = &parser->draft;
    const struct entry *entry = parser->block.entry;
    struct captures captures = {0};
    if (parser->block.source != log->source) {
        return false; /* another task's line, in between */
    }
    bool is_too_far =
        draft->proof >= PROOF_LOGGED && log->position > draft->position + MOST_UNSURE_LINES;
    if (parser->block.serial != draft->serial || is_too_far ||
        any_matches(log, entry->patterns[ROLE_UNTIL], line->text, &captures) ||
        (line->body.size &&
         !any_matches(log, entry->patterns[ROLE_CONTINUES], line->text, &captures))) {
        parser->block.entry = NULL;
        return false;
    }
    if (!line->body.size) {
        parser->block.follows_message = false;
        return true;
    }
    if (!draft->message.size) {
        add_test(draft, entry, captures.texts[GROUP_TEST]);
    }
    if (!draft->code.size) {
        field_set(&draft->code, captures.texts[GROUP_CODE]);
    }
    set_severity(draft, span_trim(captures.texts[GROUP_SEVERITY]));
    continue_message(parser, &captures);
    continue_place(draft, place_of(&captures));
    draft->is_misuse &= !captures.numbers[GROUP_LINE]; /* the fault is in a file */
    note_test_start(draft);
    return true;
}

static void close_report(struct parser *parser, enum role role, const struct captures *captures,
                         struct span text) {
    int failed = captures->numbers[GROUP_FAILED];
    int errors = captures->numbers[GROUP_ERRORS];
    int passed = captures->numbers[GROUP_PASSED];
    int others = captures->numbers[GROUP_TOTAL] - failed - errors;
    bool has_failed = role == ROLE_FAILED || (role != ROLE_UNSETTLED && (failed || errors));
    if (parser->context) {
        memset(parser->context, 0, sizeof *parser->context);
    }
    if (has_failed && parser->format == parser->log->catalog->fallback) {
        run_failed(parser); /* of a tool that we don't know, so what came before may explain it */
        parser->log->closer = NULL;
        return;
    }
    if (captures->counts_tests) {
        tests_tally(parser, passed || others < 0 ? passed : others, failed + errors, text);
    } else {
        tests_end(parser);
        tool_ended(parser, errors, text);
    }
    if (has_failed) {
        tool_failed(parser, text);
    }
    if (role == ROLE_UNSETTLED) {
        parser->log->closer = NULL;
    }
}

static bool is_on(const struct parser *parser, const struct line_pattern *pattern) {
    struct line_pattern *const *patterns = pattern->entry->patterns;
    return pattern->entry->format == parser->format &&
           (parser->is_open || pattern->role == ROLE_OPENS ||
            (!patterns[ROLE_OPENS] && !patterns[ROLE_COMMAND]));
}

static void note_complaint(struct log *log, const struct line *line) {
    if (!log->running && line->text.size <= LONGEST_COMPLAINT) {
        log->suspect_at = log->position;
        log->lines_after_suspect = 0;
    }
}

static void note_line(struct parser *parser, struct line *line) {
    for (struct line_pattern *pattern = engine_candidates(parser->log, line); pattern;
         pattern = pattern->next_candidate) {
        bool is_needless = pattern->role == ROLE_OPENS && parser->is_open;
        if (pattern->role > ROLE_STOPPED || is_needless || !is_on(parser, pattern)) {
            continue;
        }
        struct captures captures = {0};
        if (matches(parser->log, pattern, line->text, &captures)) {
            parser->is_open |= pattern->role == ROLE_OPENS;
            parser->is_partial |= pattern->role == ROLE_STOPPED;
            if (pattern->role == ROLE_SUSPECT) {
                note_complaint(parser->log, line);
            }
            if (pattern->role == ROLE_CONTEXT) {
                keep_context(parser, &captures);
            }
        }
    }
}

static bool is_in_error(const struct parser *parser) {
    const struct draft *draft = &parser->draft;
    return parser->block.entry && parser->block.serial == draft->serial && draft->is_open &&
           !draft->is_warning;
}

/* Some runners name a test after its error. */
static bool names_block(struct parser *parser, const struct captures *captures) {
    struct draft *draft = &parser->draft;
    if (!is_in_error(parser) || draft->test.size) {
        return false;
    }
    add_test(draft, parser->block.entry, captures->texts[GROUP_TEST]);
    draft->proof = PROOF_FIRM;
    draft->cause_rank = 0;
    parser->block.entry = NULL;
    return true;
}

/* Some tools give the test or the place first, and the cause on a later line. */
static bool explains_block(struct parser *parser, const struct line_pattern *pattern,
                           const struct captures *captures) {
    struct draft *draft = &parser->draft;
    const struct entry *entry = pattern->entry;
    bool is_cause = pattern->role == ROLE_CAUSE;
    bool is_guess = draft->proof == PROOF_GUESS;
    if (!is_in_error(parser)) {
        return false;
    }
    if (!is_cause) { /* under a bare place, "✖ text" is no test */
        bool is_message = is_guess && entry->proof == PROOF_GUESS && draft->line &&
                          !draft->message.size && !draft->test.size &&
                          captures->texts[GROUP_TEST].size && !captures->numbers[GROUP_LINE];
        if (is_message) {
            field_set(&draft->message, captures->texts[GROUP_TEST]);
        }
        return is_message;
    }
    bool is_better = is_guess && draft->test.size && entry->proof != PROOF_GUESS &&
                     !parser->block.has_cause &&
                     parser->log->position <= draft->position + MOST_TITLE_LINES;
    if (draft->message.size && !is_better) {
        return false;
    }
    fill(&draft->message, entry->message, captures, GROUP_MESSAGE);
    parser->block.has_cause = parser->block.follows_message = true;
    parser->block.message_lines = 1;
    if ((draft->line || draft->test.size) && entry->proof < draft->proof) {
        draft->proof = entry->proof;
    }
    return true;
}

static bool take_counts(struct parser *parser, const struct line *line) {
    struct tally tally = tally_read(span_head(line->body, LONGEST_COMPLAINT));
    if (tally.meaning == TALLY_SUSPECT) {
        note_complaint(parser->log, line);
    }
    if (tally.meaning != TALLY_PASSED && tally.meaning != TALLY_FAILED) {
        return false;
    }
    struct captures captures = {.numbers[GROUP_PASSED] = tally.passed,
                                .counts_tests = tally.passed > 0};
    parser->block.entry = NULL;
    close_report(parser, tally.meaning == TALLY_PASSED ? ROLE_PASSED : ROLE_FAILED, &captures,
                 line->body);
    return true;
}

static bool take_line(struct parser *parser, struct line_pattern *pattern, struct line *line) {
    struct captures captures = {0};
    if (!matches(parser->log, pattern, line->text, &captures)) {
        return false;
    }
    if (pattern->role <= ROLE_CAUSE) {
        return (pattern->role == ROLE_FAILED_TEST && names_block(parser, &captures)) ||
               explains_block(parser, pattern, &captures) ||
               begin_diagnostic(parser, pattern, &captures);
    }
    if (pattern->role == ROLE_COUNTS) {
        return take_counts(parser, line);
    }
    if (pattern->role == ROLE_IGNORE) {
        return true;
    }
    parser->block.entry = NULL;
    if (pattern->role == ROLE_TESTS_START) {
        tests_begin(parser);
    } else {
        close_report(parser, pattern->role, &captures, line->body);
    }
    return true;
}

static bool take_sighting(struct parser *parser, const struct line *line) {
    for (struct line_pattern *pattern = line->candidates; pattern;
         pattern = pattern->next_candidate) {
        struct captures captures = {0};
        if (pattern->role == ROLE_SIGHTING && is_on(parser, pattern) &&
            matches(parser->log, pattern, line->text, &captures) && captures.numbers[GROUP_LINE] &&
            !is_library_file(captures.texts[GROUP_FILE])) {
            return begin_diagnostic(parser, pattern, &captures);
        }
    }
    return false;
}

bool engine_read_line(struct parser *parser, struct line *line) {
    note_line(parser, line);
    for (struct line_pattern *pattern = line->candidates; pattern;
         pattern = pattern->next_candidate) {
        bool is_taking = pattern->role >= ROLE_DIAGNOSTIC && pattern->role <= ROLE_IGNORE;
        if (is_taking && is_on(parser, pattern) && take_line(parser, pattern, line)) {
            parser->is_open |= pattern->role != ROLE_IGNORE;
            line->is_harmless = pattern->role == ROLE_IGNORE && parser->is_open;
            return parser->is_open;
        }
    }
    return (parser->block.entry && continue_block(parser, line)) || take_sighting(parser, line);
}
