/* Project files compiled into the products. */
#pragma once

struct embedded_file {
    const char *path; /* from the project's root, such as "sql/scrub.sql" */
    const char *text;
};

/* Sorted by path within each file type, and ended by a NULL path. */
extern const struct embedded_file embedded_files[];

/* The file's text, or NULL when there is no such file. */
const char *embedded_text(const char *path);

/* Facts of sql/schema, worked out by the build so that opening a store need not. */
extern const long long embedded_logic_checksum;
extern const char embedded_view_names[]; /* with a space on both sides of each */
