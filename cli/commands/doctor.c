/* reflect doctor: what is in force, what is wrong with it, and the fix. It creates nothing. */
#include "base/json.h"
#include "base/utf8.h"
#include "command.h"
#include "doctor/checkup.h"

#include <stdio.h>

static const char *const status_names[] = {
    [CHECK_OK] = "ok", [CHECK_WARNING] = "warning", [CHECK_FAULT] = "fault"};

static bool is_healthy(const struct checkup *checkup) {
    for (size_t i = 0; i < checkup->count; i++) {
        if (checkup->results[i].status == CHECK_FAULT) {
            return false;
        }
    }
    return true;
}

static void add_json(struct buffer *out, const struct checkup *checkup) {
    const struct place *place = &checkup->workspace.place;
    buffer_printf(out, "{\"ok\":%s", is_healthy(checkup) ? "true" : "false");
    json_add_member(out, "project", place->root);
    json_add_member(out, "checkout", place->checkout);
    json_add_member(out, "user_config", place->user_config);
    json_add_member(out, "project_config", place->project_config);
    json_add_member(out, "store", place->store);
    buffer_add_text(out, ",\"checks\":[");
    for (size_t i = 0; i < checkup->count; i++) {
        const struct check_result *check = &checkup->results[i];
        json_add_comma(out);
        buffer_add_char(out, '{');
        json_add_member(out, "name", check->name);
        json_add_member(out, "status", status_names[check->status]);
        json_add_member(out, "detail", check->detail);
        json_add_member(out, "fix", check->fix);
        buffer_add_char(out, '}');
    }
    buffer_add_text(out, "]}\n");
}

static void add_text(struct buffer *out, const struct checkup *checkup) {
    for (size_t i = 0; i < checkup->count; i++) {
        const struct check_result *check = &checkup->results[i];
        buffer_printf(out, "%-8s%-10s", status_names[check->status], check->name);
        utf8_add_printable(out, span_of(check->detail));
        if (check->fix) {
            buffer_printf(out, "\n%18sFix: ", "");
            utf8_add_printable(out, span_of(check->fix));
        }
        buffer_add_char(out, '\n');
    }
}

static int run(const struct invocation *invocation) {
    struct checkup checkup = {0};
    struct buffer out = {0};
    checkup_run(&checkup);
    (invocation_option(invocation, "json") ? add_json : add_text)(&out, &checkup);
    int status = is_healthy(&checkup) ? EXIT_OK : EXIT_FAILED;
    if (out.failed || checkup.arena.failed) {
        status = command_fail("out of memory");
    } else {
        (void)fputs(buffer_text(&out), stdout);
    }
    buffer_free(&out);
    checkup_free(&checkup);
    return status;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Show which config, store and agents are in force, and how to fix any fault",
    .details = "Changes nothing. Exits 1 when it finds a fault, and 0 for mere warnings.",
    .options = {{"json", NULL, "Print the result as JSON"}},
    .run = run,
};
