/* Where things are: the checkout, the project, the config files and the store. */
#pragma once

#include "config/config.h"

/* All paths are absolute. */
struct place {
    struct arena arena;
    const char *start;    /* the starting directory */
    const char *checkout; /* where evaluators run */
    const char *root;     /* the main worktree; also the project's identity */
    bool is_in_git;
    bool root_is_bare; /* there is no main worktree, so the root is the repository itself */

    /* Set by place_configure. */
    const char *user_config; /* NULL when there is no such file */
    const char *project_config;
    const char *store;
    bool store_is_in_project;
};

/* Starts from CLAUDE_PROJECT_DIR, else `directory` (may be NULL), else the current one. Creates
 * nothing and starts no process. Free the place whatever this returns. */
int place_find(struct place *place, const char *directory, struct error *error);

/* Applies the config files to a config that holds the defaults, and decides the store's path. */
int place_configure(struct place *place, struct config *config, struct error *error);

/* Makes the store's folder for its owner alone and keeps the store out of git. */
int place_prepare_store(const struct place *place, struct error *error);

void place_free(struct place *place);
