/* What the hook does about an event, and what it has to say. */
#pragma once

#include "hook/event.h"

/* Appends the text for the agent, which is usually none. A borrowed hook is one that the agent
 * found in a plugin or in another agent's settings; it leaves the event to the agent's own. */
int hook_respond(struct arena *arena, const struct event *event, bool is_borrowed,
                 struct buffer *text, struct error *error);
