#include "arguments.h"

#include <limits.h>
#include <math.h>

static const char *const expectations[] = {
    [TYPE_STRING] = "a string",
    [TYPE_INTEGER] = "a whole number, such as 1",
    [TYPE_COUNT] = "a whole number that is not negative, such as 5",
    [TYPE_BOOLEAN] = "true or false",
    [TYPE_STRINGS] = "an array of strings, such as [\"a\", \"b\"]",
    [TYPE_OBJECTS] = "an array of objects, as evaluate_output gives",
};

static bool read_string(const struct parameter *parameter, const struct json *value,
                        struct variables *variables) {
    struct span text = value->string;
    if (parameter->choices) {
        text = (struct span){0};
        for (struct span rest = span_of(parameter->choices); rest.size;) {
            const char *choice = arena_copy(&variables->arena, span_take_until(&rest, '|'));
            if (choice && span_is_ignoring_case(span_trim(value->string), choice)) {
                text = span_of(choice);
            }
        }
    }
    variables_set_text(variables, parameter->name, text);
    return text.data != NULL;
}

static bool read_number(const struct parameter *parameter, const struct json *value,
                        struct variables *variables) {
    double least = parameter->type == TYPE_COUNT ? 0 : INT_MIN;
    bool is_valid = value->type == JSON_NUMBER && value->number == floor(value->number) &&
                    value->number >= least;
    if (is_valid) {
        variables_set_int(variables, parameter->name, (int64_t)fmin(value->number, INT_MAX));
    }
    return is_valid;
}

static bool read_boolean(const struct parameter *parameter, const struct json *value,
                         struct variables *variables) {
    struct span word = value->type == JSON_STRING ? span_trim(value->string) : value->source;
    bool is_true = span_is_ignoring_case(word, "true");
    variables_set_int(variables, parameter->name, is_true);
    return is_true || span_is_ignoring_case(word, "false");
}

static bool read_array(const struct parameter *parameter, const struct json *value,
                       struct variables *variables) {
    enum json_type item_type = parameter->type == TYPE_STRINGS ? JSON_STRING : JSON_OBJECT;
    bool is_valid = value->type == JSON_ARRAY || value->type == item_type;
    for (const struct json *item = json_items(value); item; item = item->next) {
        is_valid = is_valid && item->type == item_type;
    }
    if (!is_valid || span_starts(span_trim(value->string), "[")) {
        return false;
    }
    struct buffer array = {0};
    buffer_add_text(&array, value->type == JSON_ARRAY ? "" : "[");
    for (struct span rest = span_trim(value->string); rest.size;) { /* "a,b" */
        json_add_comma(&array);
        json_add_string(&array, span_trim(span_take_until(&rest, ',')));
    }
    if (value->type != JSON_STRING) {
        json_add_value(&array, value);
    }
    buffer_add_text(&array, value->type == JSON_ARRAY ? "" : "]");
    variables_set_text(variables, parameter->name, arena_take(&variables->arena, &array));
    return true;
}

/* Some clients send every value as a string that holds its JSON. */
static const struct json *decode(const struct parameter *parameter, const struct json *value,
                                 struct arena *arena) {
    struct json *decoded = NULL;
    struct error ignored;
    if (parameter->type == TYPE_STRING || !json_has_type(value, JSON_STRING)) {
        return value;
    }
    if (!span_trim(value->string).size) {
        return NULL;
    }
    json_parse(arena, value->string, &decoded, &ignored);
    bool is_lone_tag = parameter->type == TYPE_STRINGS && (json_has_type(decoded, JSON_NUMBER) ||
                                                           json_has_type(decoded, JSON_BOOLEAN));
    return decoded && !is_lone_tag ? decoded : value;
}

static int read_argument(const struct parameter *parameter, const struct json *given,
                         struct variables *variables, struct error *error) {
    static bool (*const readers[])(const struct parameter *, const struct json *,
                                   struct variables *) = {
        [TYPE_STRING] = read_string,   [TYPE_INTEGER] = read_number, [TYPE_COUNT] = read_number,
        [TYPE_BOOLEAN] = read_boolean, [TYPE_STRINGS] = read_array,  [TYPE_OBJECTS] = read_array,
    };
    const struct json *value = decode(parameter, given, &variables->arena);
    bool is_absent = !value || value->type == JSON_NULL;
    variables_set_null(variables, parameter->name);
    if (is_absent ? !parameter->is_required
                  : readers[parameter->type](parameter, value, variables)) {
        return SQLITE_OK;
    }
    return error_set(error, SQLITE_ERROR, "%s %s %s%s (%s)", parameter->name,
                     is_absent ? "is required: pass" : "must be",
                     parameter->choices ? "one of " : "",
                     parameter->choices ? parameter->choices : expectations[parameter->type],
                     parameter->description);
}

static bool has_parameter(const struct tool *tool, const char *name) {
    const struct parameter *parameter = tool->parameters;
    while (parameter->name && strcmp(parameter->name, name) != 0) {
        parameter++;
    }
    return parameter->name != NULL;
}

int arguments_read(const struct tool *tool, const struct json *arguments,
                   struct variables *variables, struct error *error) {
    int code = SQLITE_OK;
    for (const struct parameter *parameter = tool->parameters; parameter->name && code == SQLITE_OK;
         parameter++) {
        code = read_argument(parameter, json_member(arguments, parameter->name), variables, error);
    }
    /* 0.1 ignored these, so they cannot be refused. */
    for (const struct json *given = arguments ? arguments->first : NULL; given;
         given = given->next) {
        if (!has_parameter(tool, given->key)) {
            struct error warning;
            error_set(&warning, SQLITE_OK, "%s has no argument '%s'; it was ignored", tool->name,
                      given->key);
            variables_set_text(variables, "warning", span_of(warning.message));
            break;
        }
    }
    return variables->arena.failed ? error_no_memory(error) : code;
}
