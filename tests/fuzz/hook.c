/* Any bytes as each agent's payload, and as a command line. What a command is seen to show, the
 * same command must be able to show again. */
#include "hook/event.h"
#include "incidents/sighting.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_command(struct arena *arena, struct span command) {
    struct command_line line;
    command_line_read(arena, command, "/project", "/project/app", &line);
    for (const struct step *step = line.steps; step < line.steps + line.count; step++) {
        struct sighting sighting = {step->tool,
                                    step->selection,
                                    step->directory,
                                    "pytest",
                                    "",
                                    "a/b.py",
                                    "test_c",
                                    true,
                                    STAGE_TESTS,
                                    false};
        if (!step_reaches(arena, "/project", step, &sighting)) {
            abort();
        }
        step_reaches(arena, "/project", line.steps, &sighting);
    }
}

static void try_payload(struct arena *arena, const struct agent *agent, struct span text) {
    struct event event;
    struct error error;
    if (event_read(arena, agent, text, &event, &error) != SQLITE_OK || event.kind == EVENT_OTHER) {
        return;
    }
    try_command(arena, event.command.command);
    struct buffer answer = {0};
    struct json *parsed = NULL;
    event_add_answer(&event, event.command.output, &answer);
    if (json_parse(arena, buffer_span(&answer), &parsed, &error) != SQLITE_OK) {
        abort();
    }
    buffer_free(&answer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct span text = {(const char *)data, size};
    struct arena arena = {0};
    try_command(&arena, text);
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        if (agent->events) {
            try_payload(&arena, agent, text);
        }
    }
    arena_free(&arena);
    return 0;
}
