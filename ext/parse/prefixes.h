/* Removes what CI services, workspace runners and PowerShell put around a tool's own lines. */
#pragma once

#include "base/buffer.h"

/* Starts as zeros, but for `take` and `context`. */
struct prefixes {
    void (*take)(void *context, struct span line);
    void *context;
    uint64_t source; /* a hash of the task or service that the line is labelled with, or 0 */
    bool is_powershell;
    size_t console_width; /* when a record has shown it */
    int record_lines;     /* how many more lines may belong to a PowerShell error record */
    bool in_record;       /* past the record's message */
    bool follows_record;  /* the blank line after it is its own too */
    struct buffer uncoloured;
    struct buffer held; /* a line that PowerShell may have wrapped */
};

/* Takes void * to serve as the `take` of struct lines. */
void prefixes_feed(void *context, struct span line);

/* Gives what is held and frees it. False when memory ran out at any point. */
bool prefixes_finish(struct prefixes *prefixes);
void prefixes_free(struct prefixes *prefixes);
