/* Whether the team's lessons reach this store. It does not call the server. */
#include "doctor/checkup.h"
#include "host/files.h"
#include "host/sharing/capture.h"
#include "host/sharing/peer.h"

#include <stdio.h>
#include <sys/stat.h>

static bool begins_as_export(const char *path) {
    static const char mark[] = "{\"reflect\":";
    char start[sizeof "\xef\xbb\xbf" + sizeof mark] = "";
    struct stat status;
    FILE *file = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (file) {
        (void)!fread(start, 1, sizeof start - 1, file);
        (void)fclose(file);
    }
    return strstr(start, mark);
}

/* NULL after a failure, which is reported. */
static struct json *survey_file(struct checkup *checkup, const char *path) {
    struct variables variables = {0};
    struct buffer text = {0};
    struct span answer = {0};
    struct json *value = NULL;
    struct error error;
    int code = file_read(path, SHARING_LARGEST_FILE, &text, &error);
    variables_set_text(&variables, "text", buffer_span(&text));
    if (code == SQLITE_OK) {
        code = workspace_script(&checkup->workspace, checkup->store ? ACCESS_READ : ACCESS_NONE,
                                "sql/sharing/survey.sql", &variables, &answer, &error);
    }
    if (code == SQLITE_OK) {
        json_parse(&checkup->arena, span_of(arena_copy(&checkup->arena, answer)), &value, &error);
    } else {
        checkup_report(checkup, "sharing", CHECK_FAULT, NULL, "%s", error.message);
    }
    buffer_free(&text);
    variables_free(&variables);
    return value;
}

static bool has_erased_text(struct checkup *checkup) {
    struct peer peer = {.workspace = &checkup->workspace};
    struct file_state file;
    struct error ignored;
    bool has_text = checkup->store && shared_file_look(&peer, &file, &ignored) == SQLITE_OK &&
                    shared_file_has_erased_text(&peer, &file);
    variables_free(&peer.variables);
    return has_text;
}

static void check_file(struct checkup *checkup, const char *path, const char *name,
                       bool is_shared) {
    const struct json *survey = survey_file(checkup, path);
    int missing = json_int(json_member(survey, "missing"), 0);
    int bad_line = json_int(json_member(survey, "bad_line"), 0);
    const char *share = arena_printf(&checkup->arena, "reflect share %s", name);
    if (is_shared && bad_line) {
        checkup_report(checkup, "sharing", CHECK_WARNING, "mend or delete that line",
                       "%s, line %d: %s", name, bad_line, json_text(json_member(survey, "cause")));
    }
    if (missing) {
        checkup_report(checkup, "sharing", CHECK_WARNING, is_shared ? "reflect sync" : share,
                       "%s has %d %s never imported", name, missing,
                       missing == 1 ? "lesson that was" : "lessons that were");
    } else if (is_shared && has_erased_text(checkup)) {
        checkup_report(checkup, "sharing", CHECK_WARNING, "reflect sync",
                       "%s has an erased lesson again", name);
    } else if (survey && is_shared && !bad_line) {
        checkup_report(checkup, "sharing", CHECK_OK, NULL, "through %s", name);
    }
}

static void look_for_exports(struct checkup *checkup, const char *shared_path) {
    static const char *const words[] = {"git",
                                        "-c",
                                        "core.quotePath=false",
                                        "-c",
                                        "core.fsmonitor=false",
                                        "ls-files",
                                        "--cached",
                                        "--others",
                                        "--exclude-standard",
                                        "*.jsonl",
                                        "*.ndjson",
                                        NULL};
    const struct place *place = &checkup->workspace.place;
    const char *names =
        place->is_in_git ? capture_git(&checkup->arena, place->checkout, words) : NULL;
    for (struct span rest = span_of(names ? names : "lessons.jsonl"); rest.size;) {
        const char *name = arena_copy(&checkup->arena, span_take_until(&rest, '\n'));
        const char *path = path_join(&checkup->arena, place->checkout, name);
        if (path && !span_is(span_of(shared_path), path) && begins_as_export(path)) {
            check_file(checkup, path, name, false);
        }
    }
}

static void check_server(struct checkup *checkup) {
    struct peer peer = {.workspace = &checkup->workspace};
    struct error error;
    int code = server_look(&peer, &error);
    const char *name = variables_text(&peer.variables, "project").data;
    const char *fault = variables_text(&peer.variables, "fault").data;
    if (code != SQLITE_OK) {
        checkup_report(checkup, "sharing", CHECK_WARNING, name ? NULL : "set [share] name", "%s",
                       error.message);
    } else if (fault) {
        checkup_report(checkup, "sharing", CHECK_WARNING, "reflect sync",
                       "through a server, as %s, but %s", name, fault);
    } else {
        checkup_report(checkup, "sharing", CHECK_OK, NULL,
                       "through a server, as %s; 'reflect sync' tries it", name);
    }
    variables_free(&peer.variables);
}

static void check_sharing(struct checkup *checkup) {
    const struct workspace *workspace = &checkup->workspace;
    const char *name = workspace->config.share_file;
    const char *path = NULL;
    struct error error;
    if (name && shared_file_path(&workspace->place, &checkup->arena, name, &path, &error)) {
        checkup_report(checkup, "sharing", CHECK_FAULT, "correct [share] file in reflect.toml",
                       "%s", error.message);
    } else if (name && !path_exists(path)) {
        checkup_report(checkup, "sharing", CHECK_WARNING, "reflect share", "%s is missing", name);
    } else if (name) {
        check_file(checkup, path, name, true);
    }
    look_for_exports(checkup, path);
    if (server_address(workspace)) {
        check_server(checkup);
    }
}

const struct check sharing_check = {CHECK_SETTINGS, check_sharing};
