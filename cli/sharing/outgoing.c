#include "sharing/outgoing.h"

#include "sharing/functions.h"

int outgoing_prepare(struct store *store, bool takes_every_project, struct error *error) {
    struct variables variables = {0};
    variables_set_int(&variables, "everything", takes_every_project);
    variables_set_int(&variables, "at_home", store->session->is_at_home);
    int code = sharing_functions_add(store->db, error);
    if (code == SQLITE_OK) {
        code = script_run(store, "sql/sharing/views.sql", &variables, error);
    }
    if (code == SQLITE_OK) {
        code = script_run(store, "sql/sharing/choose.sql", &variables, error);
    }
    variables_free(&variables);
    return code;
}
