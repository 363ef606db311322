/* Runs a built-in script on an empty store, with the named variables set to NULL.
 *
 *   script PATH [NAME...] */
#include "host/script.h"

#include <stdio.h>

int main(int count, char **words) {
    struct store store;
    struct variables variables = {0};
    struct error error;
    for (int i = 2; i < count; i++) {
        variables_set_null(&variables, words[i]);
    }
    int code = store_open(&store, NULL, &error);
    code = code == SQLITE_OK ? store_execute(&store, "SELECT reflect_init()", &error) : code;
    code = code == SQLITE_OK ? script_result(&store, words[1], &variables, NULL, &error) : code;
    if (code != SQLITE_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    store_close(&store);
    variables_free(&variables);
    return code != SQLITE_OK;
}
