/* The agents that reflect knows. One record says where an agent keeps its settings, which events
 * its hook gets, how to read them and answer, and where its transcripts are. */
#pragma once

#include "hook/record.h"
#include "install/json_file.h"

enum scope { SCOPE_PROJECT, SCOPE_USER, SCOPE_PLUGIN, SCOPE_COUNT };

/* The folder that holds an agent's files for the user. */
enum user_folder { IN_HOME, IN_XDG_CONFIG, IN_XDG_DATA, IN_APPLICATION_SETTINGS };

enum event_kind {
    EVENT_OTHER,
    EVENT_START,
    EVENT_BEFORE_COMPACTION, /* with no start event after it */
    EVENT_PROMPT,
    EVENT_BEFORE_COMMAND,
    EVENT_AFTER_COMMAND,
    EVENT_AFTER_EDIT,
};

/* Fills in what a command printed and how it ended. The output stays absent when the command was
 * interrupted, never ran or is still running. */
typedef void result_reader(struct arena *arena, const struct json *payload,
                           struct finished_command *command);

struct hook_event {
    const char *name;
    enum event_kind kind;
    const char *tools;          /* "A|B" when it is about some tools only */
    result_reader *read_result; /* for a prompt: of a command that it says has ended */
    const char *mark;           /* a member that tells this event in a payload with no name */
};

/* JSON, in which ?event stands for the event's name and ?text for what the hook says. */
struct answer_forms {
    const char *context;
    const char *refusal;
    bool escapes_angles; /* the agent shows "<" in the context as "&lt;" */
};

enum hooks_layout { HOOKS_IN_GROUPS, HOOKS_FLAT, HOOKS_IN_SCRIPT };

struct transcript;

struct agent {
    const char *name;
    const char *title;
    const char *program;     /* on the PATH of a user who has the agent */
    const char *user_folder; /* that the user's files are in or beside */
    enum user_folder user_folder_is;
    const char *folder_variable; /* names another such folder */
    const char *home_variable;   /* names a folder that the agent takes for the home folder */
    enum json_dialect dialect;

    /* Files by scope, NULL where the agent reads none. A server file may be TOML. */
    const char *server_file[SCOPE_COUNT];
    const char *servers_key;
    const char *server_entry[SCOPE_COUNT]; /* JSON; without its own, a scope uses the project's */
    const char *plugin_root;               /* the variable for a plugin's own folder */

    const char *hooks_file[SCOPE_COUNT];
    enum hooks_layout hooks_layout;
    const char *handler;             /* JSON members, around ?command */
    const struct hook_event *events; /* ends with {0}; NULL when it has no hooks */
    const struct answer_forms *answers;
    bool misses_subfolders; /* started in one, it does not read the project's hooks */
    bool may_start_twice;
    bool resumes_unbriefed; /* a resume keeps all but what the start hook said */

    /* These may be NULL. The first tells its payloads when it runs another agent's hooks, and the
     * second finds the subagent that a payload does not name. */
    bool (*has_sent)(const struct json *payload);
    const char *(*find_subagent)(struct arena *arena, const struct json *payload);

    const char *approvals;      /* what the user must do before the hooks and the server run */
    const char *transcripts[2]; /* files or folders, found like the user's files */
    enum user_folder transcripts_are;
    const char *transcript_marks; /* members that one of a transcript's first records has */
    void (*read_record)(struct transcript *transcript, const struct json *record);
};

/* Ends with {0}. */
extern const struct agent known_agents[];

/* NULL for an unknown name, or none. */
const struct agent *agent_named(const char *name);

/* Appends "a, b or c": all agents, or those with hooks. */
void add_agent_names(struct buffer *out, bool needs_hooks);

/* Whether `tool` is one of "A|B", in any case. */
bool tools_include(const char *tools, struct span tool);

/* Appends a form of the table with each ?name replaced by that value as a JSON string. `names` has
 * a space between names, and there is a value for each. */
void add_filled_form(struct buffer *out, const char *form, const char *names,
                     const struct span *values);

/* The absolute path of one of `files`, or NULL. `folder` is the checkout, or the plugin's. */
const char *agent_file_path(struct arena *arena, const struct agent *agent,
                            const char *const files[SCOPE_COUNT], enum scope scope,
                            const char *folder);
const char *agent_transcripts_path(struct arena *arena, const struct agent *agent, size_t which);

/* Whether this user seems to have the agent. */
bool agent_is_present(struct arena *arena, const struct agent *agent);

/* The program that a shell would run for this name, or NULL. */
const char *program_on_path(struct arena *arena, const char *name);
