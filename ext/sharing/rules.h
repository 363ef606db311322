/* The rules that a team has already written down. A rule is a JSON object with `lesson`, and
 * perhaps task, critique, outcome, tags, created_at and the cues files, guard and always. */
#pragma once

#include "base/json.h"

/* Appends a line for each rule of an AGENTS.md, a CLAUDE.md or a Cursor .mdc file. */
int rules_read_markdown(struct span bytes, struct buffer *out, struct error *error);

/* The array of facts that state a rule. Its id comes from its words, so it is the same at each
 * import and on each machine. */
int rule_as_facts(struct arena *arena, const struct json *rule, struct json **facts,
                  struct error *error);
