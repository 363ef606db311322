/* The SQL function that changes a connection's settings. */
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

static const struct sql_function functions[] = {
    {"reflect_configure", 1, 1, SQLITE_DIRECTONLY, configure},
    {0},
};

const struct bindings config_bindings = {.functions = functions};
