/* What the hook has to say about an event. */
#pragma once

#include "hook/event.h"

/* Appends the text to add to the agent's context, which is usually none. */
int hook_respond(struct arena *arena, const struct event *event, struct buffer *context,
                 struct error *error);
