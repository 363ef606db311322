/* SQL functions that change a connection's settings. */
#include "session/binding.h"

/* reflect_configure(toml_text): 'ok', or the warnings, one to a line. */
static int configure(struct sql_call *call) {
    struct config *config = &call->session->config;
    size_t first_warning = config->warning_count;
    struct span toml = sql_text(call, 0);
    if (!toml.data) {
        return error_no_memory(&call->error);
    }
    int code = config_apply(config, toml, "reflect_configure", CONFIG_FROM_USER, &call->error);
    if (code != SQLITE_OK) {
        return code;
    }
    session_config_changed(call->session);

    struct buffer result = {0};
    for (size_t i = first_warning; i < config->warning_count; i++) {
        buffer_printf(&result, "%s%s", result.size ? "\n" : "", config->warnings[i]);
    }
    if (config->warning_count == first_warning) {
        buffer_add_text(&result, "ok");
    }
    return sql_give_buffer(call, SQLITE_OK, &result);
}

/* reflect_borrow_config(is_at_home, config): for reflect's own programs, which have read the files
 * already. `config` is a pointer of the type "reflect_config", and outlives the connection. */
static int borrow_config(struct sql_call *call) {
    struct session *session = call->session;
    const struct config *config = sqlite3_value_pointer(call->arguments[1], "reflect_config");
    if (!config) {
        return error_set(&call->error, SQLITE_ERROR, "use reflect_configure to change settings");
    }
    config_free(&session->config);
    session->config = *config;
    session->config.arena = (struct arena){0}; /* so that the session frees none of it */
    session->is_at_home = sqlite3_value_int(call->arguments[0]);
    session_config_changed(session);
    return SQLITE_OK;
}

static const struct sql_function functions[] = {
    {"reflect_configure", 1, 1, SQLITE_DIRECTONLY, configure},
    {"reflect_borrow_config", 2, 2, SQLITE_DIRECTONLY, borrow_config},
    {0},
};

const struct bindings config_bindings = {.functions = functions};
