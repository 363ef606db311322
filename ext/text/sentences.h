/* Cuts a prompt or a stack trace into pieces that can each be searched for. */
#pragma once

#include "base/span.h"

/* Takes the next sentence or line. A very long one comes as overlapping pieces. */
struct span sentence_take(struct span *text);
