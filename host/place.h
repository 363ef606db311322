/* Where things are: the checkout, the project, the config files and the store. */
#pragma once

#include "config/config.h"

#define DEFAULT_STORE ".reflect/reflect.db"

/* All paths are absolute. */
struct place {
    struct arena arena;
    const char *start;         /* the starting directory */
    const char *checkout;      /* where evaluators run */
    const char *root;          /* the main worktree; also the project's identity */
    const char *git_directory; /* the one that all worktrees share; NULL when not known */
    bool is_in_git;
    bool needs_note;   /* see place_note_main_worktree */
    bool root_is_bare; /* there is no main worktree, so the root is the repository itself */

    /* Set by place_configure. */
    const char *user_config; /* NULL when there is no such file */
    const char *project_config;
    const char *store;
    const char *personal_store; /* NULL when there is no home folder */
    bool store_is_in_project;
    bool store_is_steered_outside; /* by the project's reflect.toml or links */
};

/* Starts from CLAUDE_PROJECT_DIR, else `directory` (may be NULL), else the current one. Creates
 * nothing and starts no process. Free the place whatever this returns. */
int place_find(struct place *place, const char *directory, struct error *error);

/* Applies the config files to a config that holds the defaults, and decides the store's path. */
int place_configure(struct place *place, struct config *config, struct error *error);

/* Makes the store's folder for its owner alone and keeps the store out of git. */
int place_prepare_store(const struct place *place, struct error *error);

/* Whether the store is in the index of the repository around it. It need not exist. */
bool place_store_is_tracked(const struct place *place);

/* Git does not know the main worktree of a repository made with --separate-git-dir. This leaves a
 * note of it there, so that the linked worktrees find its store. */
void place_note_main_worktree(struct place *place);

/* A warning when this subfolder of the checkout has a reflect.toml, which nothing reads. Else NULL.
 */
const char *place_unread_config(const struct place *place, struct arena *arena, const char *folder);

/* Adds a warning to those of the config files. */
void place_warn(struct config *config, const char *warning);

/* The nearest checkout at or above `folder`, and its own git directory. NULL when there is none. */
const char *checkout_above(struct arena *arena, const char *folder, const char **git_directory);

void place_free(struct place *place);
