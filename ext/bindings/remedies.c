/* SQL that finds remedies, and words the briefing:
 *
 *   SELECT fix FROM reflect_known_remedies(reflect_report('auto', readfile('test.log'), 1));
 *   SELECT line FROM reflect_briefing;
 */
#include "lessons/signals.h"
#include "remedies/remedy.h"
#include "session/binding.h"

static struct lookup lookup_of(struct sql_call *call) {
    return (struct lookup){{call->session, call->statements, &call->arena, &call->error},
                           SQLITE_OK};
}

/* reflect_known_remedies(signals): the best one or two for these errors. */
static int known_remedies(struct sql_call *call) {
    struct lookup lookup = lookup_of(call);
    struct signals signals;
    struct remedy found[MOST_REMEDIES_SHOWN];
    lookup.code =
        signals_read(call->session, &call->arena, sql_text(call, 0), &signals, &call->error);
    size_t count = remedies_find(&lookup, signals.causes, signals.cause_count, NULL, found);
    for (const struct remedy *remedy = found; remedy < found + count; remedy++) {
        const char *texts[] = {remedy->id, remedy->error, remedy->command, remedy->fix};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            sql_give_text(call, span_of(texts[i]));
        }
        sql_give_int(call, remedy->times_worked);
        sql_give_int(call, remedy->times_failed);
        sql_give_text(call, span_of(remedy->caveat));
    }
    return lookup_result(&lookup);
}

/* reflect_briefing: a row for each line. */
static int briefing(struct sql_call *call) {
    struct lookup lookup = lookup_of(call);
    struct buffer text = {0};
    briefing_add(&lookup, &text);
    for (struct span rest = arena_take(&call->arena, &text); rest.size;) {
        sql_give_text(call, span_take_until(&rest, '\n'));
    }
    return lookup_result(&lookup);
}

static const struct sql_table tables[] = {
    {"reflect_known_remedies", "id, error, command, fix, times_worked, times_failed, caveat",
     "of_signals", 1, known_remedies},
    {"reflect_briefing", "line", "", 0, briefing},
    {0},
};

const struct bindings remedies_bindings = {.tables = tables};
