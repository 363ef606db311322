/* What the hook does about an event, and what it has to say. */
#pragma once

#include "hook/event.h"

/* Loads the workspace, and appends the text for the agent, which is usually none. A borrowed hook
 * is one that the agent found in a plugin or in another agent's settings; it leaves the event to
 * the agent's own. */
int hook_respond(struct arena *arena, struct workspace *workspace, const struct event *event,
                 bool is_borrowed, struct buffer *text, struct error *error);
