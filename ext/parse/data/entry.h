/* One [[formats]] table: its patterns, each with a role, and its settings. Entries that share a
 * name make one format. docs/parsing.md says what each key means. */
#pragma once

#include "parse/format.h"
#include "text/regex.h"

enum role {
    /* These note something, and leave the line for others. */
    ROLE_OPENS,
    ROLE_CONTEXT,
    ROLE_SUSPECT,
    ROLE_STOPPED,
    /* These take it. */
    ROLE_DIAGNOSTIC,
    ROLE_FAILED_TEST,
    ROLE_CAUSE,
    ROLE_PASSED,
    ROLE_FAILED,
    ROLE_SUMMARY,
    ROLE_UNSETTLED,
    ROLE_COUNTS,
    ROLE_TESTS_START,
    ROLE_IGNORE,
    /* This takes a line that belongs to no diagnostic, but names a place. */
    ROLE_SIGHTING,
    /* This is for the command line. */
    ROLE_COMMAND,
    /* These are tried only around a diagnostic of their entry. */
    ROLE_CONTINUES,
    ROLE_UNTIL,
    ROLE_ABOVE,
    ROLE_HEADING,
    ROLE_COUNT,
};

enum group {
    GROUP_FILE,
    GROUP_LINE,
    GROUP_COLUMN,
    GROUP_CODE,
    GROUP_TEST,
    GROUP_MESSAGE,
    GROUP_SEVERITY,
    GROUP_PLACE, /* is split into the first three */
    GROUP_FRAME, /* is searched for a place */
    GROUP_MORE,
    GROUP_WRAPPED,
    GROUP_PASSED,
    GROUP_FAILED,
    GROUP_TOTAL,
    GROUP_ERRORS,
    GROUP_COUNT,
};

/* What the named groups of a match held. Starts as {0}. */
struct captures {
    struct span texts[GROUP_PASSED];
    int numbers[GROUP_COUNT]; /* the line, the column and the counts */
    bool counts_tests;
};

struct line_pattern {
    struct span source;
    enum role role;
    struct entry *entry;
    size_t rank;               /* the lowest is tried first */
    struct line_pattern *next; /* of the same entry and role */
    struct regex *regex;       /* compiled on first use, as is `groups` */
    unsigned char *groups;     /* what each numbered group is, or GROUP_COUNT */
    size_t group_count;
    uint64_t overran_in; /* the number of the log in which it last ran past its limit */
    uint64_t found_in;   /* this and the next are the prefilter's */
    struct line_pattern *next_candidate;
};

struct entry {
    struct format *format;
    struct span name, language;
    struct span message, code; /* templates */
    struct line_pattern *patterns[ROLE_COUNT];
    enum failure_stage stage;
    enum proof proof;
    int message_lines;
    bool has_stage;
    struct span severity; /* of a diagnostic that gives none */
    bool ends;
    bool is_misuse;
    bool has_ending;
    bool is_users;
};

/* The role that a key gives its patterns, or ROLE_COUNT for any other key. */
enum role role_named(struct span key);

/* Takes a key that is no pattern. An unknown key gives SQLITE_NOTFOUND. */
int entry_set(struct entry *entry, struct span key, struct span value, struct error *error);

/* GROUP_COUNT when no group has this name. */
enum group group_named(struct span name);

int pattern_compile(struct line_pattern *pattern, struct regex_engine *engine, struct arena *arena,
                    struct error *error);

/* Matches a compiled pattern, and fills in the groups that `captures` still lacks. */
int pattern_match(struct line_pattern *pattern, struct span text, struct captures *captures,
                  bool *found, struct error *error);
