/* Turns the signals that end a process into a request, so that children are killed first. */
#pragma once

#include <stdbool.h>

/* Returns a descriptor that becomes readable at a request, or -1. */
int stop_on_signals(void);

void stop_request(void);
bool stop_is_requested(void);
