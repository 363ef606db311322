/* The SQL function that tells where the sentence model belongs. */
#include "embed/embed.h"
#include "session/binding.h"

/* reflect_model_folder() */
static int give_folder(struct sql_call *call) {
    struct buffer folder = {0};
    int code = embed_model_folder(call->session->config.model, &folder, &call->error);
    return sql_give_buffer(call, code, &folder);
}

static const struct sql_function functions[] = {
    {"reflect_model_folder", 0, 0, SQLITE_DIRECTONLY, give_folder},
    {0},
};

const struct bindings model_bindings = {.functions = functions};
