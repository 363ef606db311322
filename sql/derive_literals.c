/* Run by the build: reads the formats on stdin, and prints the literals of each pattern as rows of
 * the table in ext/parse/data/prefilter.c. Deriving them would be a quarter of a hook's work. */
#include "classify/rule_list.h"
#include "parse/data/literals.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_rows(struct span pattern) {
    struct line_literal literals[MOST_LITERALS];
    size_t count = literals_of(pattern, literals);
    for (const struct line_literal *literal = literals; literal < literals + count; literal++) {
        printf("{0x%016" PRIx64 "U, {{", span_hash(pattern));
        for (size_t i = 0; i < literal->size; i++) {
            printf("'\\x%02x',", (unsigned char)literal->text[i]);
        }
        printf("}, %d, %d}},\n", literal->size, literal->is_at_start);
    }
}

int main(void) {
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) {
        struct span rest = span_trim(span_of(line));
        bool is_comment = span_starts(rest, "#");
        for (struct span pattern; !is_comment && rule_list_take(&rest, &pattern);) {
            print_rows(pattern);
        }
    }
    free(line);
    return ferror(stdin) || fflush(stdout) != 0;
}
