/* When each agent's hook last ran in a project, for `reflect doctor`. It is the date of an empty
 * file in the user's state folder, since there may be no store yet. */
#pragma once

#include "agents/agents.h"

#include <time.h>

/* Makes no file for a hook that nothing registers, such as one tried by hand. */
void last_run_note(struct arena *arena, const struct agent *agent, const struct place *place,
                   bool is_borrowed);

/* 0 when it never ran. */
time_t last_run_time(struct arena *arena, const struct agent *agent, const struct place *place);
