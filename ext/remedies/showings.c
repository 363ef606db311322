/* The remedies that a failed run brings up. */
#include "base/json.h"
#include "incidents/notes.h"
#include "incidents/plan.h"
#include "remedies/culprit.h"
#include "remedies/job.h"
#include "remedies/remedy.h"

/* In bytes. */
enum { ROOM_FOR_NOTES = 1250, ROOM_FOR_ERROR = 90, ROOM_FOR_COMMAND = 80 };

static void add_remedy(struct buffer *out, const struct remedy *remedy) {
    buffer_add_text(out, "When ");
    note_add_quotation(out, '`', remedy->command, ROOM_FOR_COMMAND);
    buffer_add_text(out, " failed here with ");
    remedy_add_error(out, remedy, ROOM_FOR_ERROR);
    buffer_add_text(out, ", ");
    remedy_add_fix(out, remedy);
    buffer_printf(out, " (id %s, ", id_ending(remedy->id));
    buffer_printf(out, remedy->times_worked > 1 ? "worked %d times" : "worked once",
                  remedy->times_worked);
    buffer_printf(out, ").%s\n", remedy->caveat);
}

void plan_show_remedies(struct plan *plan) {
    static const char shown_sql[] =
        "SELECT 1 FROM remedy_uses WHERE (conversation, remedy_id, outcome) = (?1, ?2, 'shown')";
    const struct run *run = plan->run;
    const struct diagnostic *errors[MOST_CAUSES];
    for (size_t i = 0; i < run->error_count; i++) {
        errors[i] = &run->errors[i].diagnostic;
    }
    const struct run_error *cause = run_first_cause(run);
    struct job job;
    bool has_job =
        cause && job_of(plan->lookup->search.arena, run->checkout, run_culprit(run, cause), &job);
    struct remedy found[MOST_REMEDIES_SHOWN];
    size_t count = remedies_find(
        plan->lookup, errors, plan->audience == AUDIENCE_NOBODY ? 0 : run->error_count,
        has_job ? job_text(plan->lookup->search.arena, "", &job) : NULL, found);
    for (size_t i = 0; i < count; i++) {
        size_t start = plan->notes.size;
        plan->is_answered = true;
        if (plan->audience != AUDIENCE_PERSON &&
            lookup_number(plan->lookup,
                          LOOKUP(plan->lookup, shown_sql, plan->learner, found[i].id))) {
            continue;
        }
        add_remedy(&plan->notes, &found[i]);
        if (plan->notes.size > ROOM_FOR_NOTES && start) {
            buffer_truncate(&plan->notes, start);
            return;
        }
        json_add_comma(&plan->remedies);
        buffer_printf(&plan->remedies, "{\"outcome\":\"shown\"");
        json_add_member(&plan->remedies, "id", found[i].id);
        buffer_add_char(&plan->remedies, '}');
    }
}
