/* Reads lines for the formats that are written as data. */
#pragma once

#include "parse/log.h"

/* The patterns of all formats that could match the line, by rank. */
struct line_pattern *engine_candidates(struct log *log, struct line *line);

/* Whether the parser's entries take the line. */
bool engine_read_line(struct parser *parser, struct line *line);

/* Opens the formats that know the command. */
void engine_read_command(struct log *log, struct span command);
