/* checkpoint STORE: runs each line of stdin as SQL on a host's connection, or trims the log for the
 * line "trim", and prints the result code. A test can act between a commit and its checkpoint. */
#include "host/store.h"

#include <stdio.h>

int main(int count, char **words) {
    struct store store = {0};
    struct error error;
    int code = count == 2 ? store_open(&store, words[1], &error) : SQLITE_MISUSE;
    for (char line[1024]; code == SQLITE_OK && fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "trim\n") == 0) {
            store_trim_log(&store);
        } else {
            code = store_execute(&store, line, &error);
        }
        printf("%d\n", code);
        (void)fflush(stdout);
    }
    store_close(&store);
    return code;
}
