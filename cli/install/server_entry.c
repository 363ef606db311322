/* The server's entry, in JSON or in Codex's TOML. An existing entry keeps all but its path, and
 * gains the members that it lacks. */
#include "config/toml.h"
#include "host/files.h"
#include "install/entries.h"

static const char is_taken[] = "is the name of another server: rename or remove that entry";

/* Records the entry's command, and tells whether it is ours. */
static bool recognise(struct visit *visit, const char *command) {
    if (!command || !span_starts(span_of(path_name(command)), "reflect-mcp")) {
        return false;
    }
    visit->found_program = arena_copy(visit->arena, span_of(command));
    return true;
}

static const struct json *wanted_entry(struct visit *visit) {
    const char *const *forms = visit->agent->server_entry;
    struct span program = span_of(visit->program ? visit->program : "");
    struct buffer text = {0};
    struct json *entry = NULL;
    struct error ignored;
    add_filled_form(&text, forms[forms[visit->scope] ? visit->scope : SCOPE_PROJECT], "command",
                    &program);
    json_parse(visit->arena, arena_take(visit->arena, &text), &entry, &ignored);
    return entry;
}

static void add_json_entry(struct visit *visit, struct json_file *file, const struct json *servers,
                           struct span entry) {
    const char *servers_key = visit->agent->servers_key;
    if (servers) {
        json_file_add(file, servers, SERVER_KEY, entry);
        return;
    }
    struct buffer value = {0};
    if (!file->root) {
        buffer_printf(&value, "{\"%s\":", servers_key);
    }
    buffer_printf(&value, "{\"" SERVER_KEY "\":%.*s}%s", SPAN_FORMAT(entry), file->root ? "" : "}");
    json_file_add(file, file->root, file->root ? servers_key : NULL, buffer_span(&value));
    buffer_free(&value);
}

static const struct json *missing_member(const struct json *entry, const struct json *wanted) {
    const struct json *member = entry ? wanted->first : NULL;
    while (member && json_member(entry, member->key)) {
        member = member->next;
    }
    return member;
}

static const struct json *entry_in(const struct visit *visit, const struct json_file *file) {
    return json_member(json_member(file->root, visit->agent->servers_key), SERVER_KEY);
}

static void complete_entry(struct visit *visit, struct json_file *file, const struct json *wanted) {
    for (;;) {
        const struct json *object = entry_in(visit, file);
        const struct json *missing = missing_member(object, wanted);
        if (!missing) {
            return;
        }
        json_file_add(file, object, missing->key, missing->source);
    }
}

static int visit_json(struct visit *visit, struct error *error) {
    const struct json *wanted = wanted_entry(visit);
    if (!wanted) {
        return error_no_memory(error);
    }
    struct json_file file;
    json_file_open(&file, visit->path, visit->text, visit->agent->dialect, error);
    const struct json *servers = json_member(file.root, visit->agent->servers_key);
    const struct json *entry = entry_in(visit, &file);
    const struct json *command = json_member(entry, "command");
    command = json_items(command) ? json_items(command) : command;
    bool is_ours = recognise(visit, json_text(command));

    if (visit->action == ACTION_UNINSTALL && is_ours) {
        json_file_remove(&file, (const struct json *[]){file.root, servers, entry}, 3);
    } else if (visit->action == ACTION_LOOK) {
        visit->is_incomplete = missing_member(entry, wanted);
    } else if (visit->action == ACTION_INSTALL) {
        if (servers && servers->type != JSON_OBJECT) {
            json_file_refuse(&file, servers, "must be an object");
        } else if (!entry) {
            add_json_entry(visit, &file, servers, wanted->source);
        } else if (!is_ours) {
            json_file_refuse(&file, entry, is_taken);
        } else {
            if (strcmp(json_text(command), visit->program) != 0) {
                json_file_set_string(&file, command, visit->program);
            }
            complete_entry(visit, &file, wanted);
        }
    }
    return json_file_close(&file);
}

/* A file that ends without a line break still does so afterwards. */
static void add_toml_entry(struct visit *visit) {
    struct buffer *text = visit->text;
    const char *newline = text_newline(buffer_span(text));
    bool is_open = text->size && !span_ends(buffer_span(text), "\n");
    buffer_printf(text, "%s%s[%s." SERVER_KEY "]%scommand = ", is_open ? newline : "",
                  text->size ? newline : "", visit->agent->servers_key, newline);
    json_add_string(text, span_of(visit->program));
    buffer_add_text(text, is_open ? "" : newline);
}

/* Overwrites the lines that define a value with NULs, which TOML cannot hold. */
static void strike_out(struct buffer *text, const struct toml *value) {
    if (value->statement.data) {
        size_t start = (size_t)(value->statement.data - text->data);
        struct span before = span_head(buffer_span(text), start);
        if (value->origin == TOML_FROM_HEADER) {
            start -= span_ends(before, "\n\r\n") ? 2 : span_ends(before, "\n\n");
        }
        memset(text->data + start, 0, before.size - start + value->statement.size);
    }
    for (const struct toml *child = value->first; child; child = child->next) {
        strike_out(text, child);
    }
}

static void remove_toml_entry(struct buffer *text, const struct toml *entry) {
    bool is_open = !span_ends(buffer_span(text), "\n");
    strike_out(text, entry);
    size_t size = 0;
    for (size_t i = 0; i < text->size; i++) {
        if (text->data[i]) {
            text->data[size++] = text->data[i];
        }
    }
    struct span kept = span_head(buffer_span(text), size);
    size -= !is_open ? 0 : span_ends(kept, "\r\n") ? 2 : span_ends(kept, "\n");
    buffer_truncate(text, size);
}

static void set_toml_command(struct visit *visit, const struct toml *command) {
    struct buffer quoted = {0};
    json_add_string(&quoted, span_of(visit->program));
    visit->text->failed |= quoted.failed;
    text_splice(visit->text, (size_t)(command->source.data - visit->text->data),
                command->source.size, buffer_span(&quoted));
    buffer_free(&quoted);
}

static int visit_toml(struct visit *visit, struct error *error) {
    struct toml *root = NULL;
    int code = toml_parse(visit->arena, buffer_span(visit->text), visit->path, &root, error);
    const struct toml *servers = toml_member(root, visit->agent->servers_key);
    const struct toml *entry = toml_member(servers, SERVER_KEY);
    const struct toml *command = toml_member(entry, "command");
    bool is_ours =
        command && command->type == TOML_STRING && recognise(visit, command->string.data);
    bool installs = visit->action == ACTION_INSTALL;
    if (code != SQLITE_OK || visit->action == ACTION_LOOK || (!installs && !is_ours)) {
        return code;
    }
    if (installs && is_ours) {
        if (!span_is(command->string, visit->program)) {
            set_toml_command(visit, command);
        }
    } else if (entry && !is_ours) {
        return error_set(error, SQLITE_ERROR, "%s:%d: " SERVER_KEY " %s", visit->path, entry->line,
                         is_taken);
    } else if (servers && (servers->type != TOML_TABLE || servers->origin == TOML_WRITTEN_WHOLE)) {
        return error_set(error, SQLITE_ERROR, "%s:%d: write each server as a [%s.NAME] table",
                         visit->path, servers->line, visit->agent->servers_key);
    } else if (installs) {
        add_toml_entry(visit);
    } else {
        remove_toml_entry(visit->text, entry);
    }
    return visit->text->failed ? error_no_memory(error) : SQLITE_OK;
}

int visit_server(struct visit *visit, struct error *error) {
    bool is_toml = span_ends(span_of(visit->path), ".toml");
    return is_toml ? visit_toml(visit, error) : visit_json(visit, error);
}
