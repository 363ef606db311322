#include "options.h"

#include "base/json.h"

#include <getopt.h>

/* What getopt_long returns for an option is this plus its index, which no letter can be. */
enum { FIRST_OPTION = 256 };

/* Text such as "--force is needed" or a SQL comment is none: no option has a space in its name. */
static bool is_option(const char *word) {
    char after_name = word[strcspn(word, "= \t\n")];
    return word[0] == '-' && word[1] != '\0' && (after_name == '=' || after_name == '\0');
}

static void keep_value(struct invocation *invocation, int index, struct arena *arena) {
    const char *kind = invocation->command->options[index].value;
    const char **kept = &invocation->values[index];
    if (kind && *kept && strcmp(kind, LIST_VALUE) == 0) {
        struct buffer list = {0};
        buffer_printf(&list, "%s,%s", *kept, optarg);
        *kept = arena_take(arena, &list).data;
    } else if (span_ends(span_of(kind), "...")) {
        struct buffer array = {0};
        buffer_add(&array, *kept ? (struct span){*kept, strlen(*kept) - 1} : span_of("["));
        json_add_comma(&array);
        json_add_string(&array, span_of(optarg));
        buffer_add_char(&array, ']');
        *kept = arena_take(arena, &array).data;
    } else {
        *kept = kind ? optarg : "";
    }
}

static void explain(const struct command *command, const char *word, struct error *error) {
    if (optopt < FIRST_OPTION) {
        error_set(error, EXIT_USAGE, "unknown option %.*s", (int)strcspn(word, "="), word);
        return;
    }
    const struct command_option *option = &command->options[optopt - FIRST_OPTION];
    error_set(error, EXIT_USAGE, "--%s %s %s", option->name, option->value ? "needs" : "takes",
              option->value ? option->value : "no value");
}

bool options_read(struct invocation *invocation, int count, char **words, struct arena *arena,
                  struct error *error) {
    const struct command *command = invocation->command;
    struct option known[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < MAX_OPTIONS && command->options[i].name; i++) {
        int argument = command->options[i].value ? required_argument : no_argument;
        known[i + 1] = (struct option){command->options[i].name, argument, NULL, FIRST_OPTION + i};
    }
    /* Operands move down over the words that have been read. */
    invocation->operands = words + 1;
    bool reads_options = true;
    bool is_valid = true;
    opterr = 0;
    while (is_valid && !invocation->wants_help && optind < count) {
        char *word = words[optind];
        if (!reads_options || !is_option(word)) {
            invocation->operands[invocation->operand_count++] = words[optind++];
            reads_options = reads_options && !command->ends_options_at_operand;
            continue;
        }
        int found = getopt_long(count, words, "+h", known, NULL);
        if (found >= FIRST_OPTION) {
            keep_value(invocation, found - FIRST_OPTION, arena);
        } else if (found == '?') {
            explain(command, word, error);
            is_valid = false;
        }
        invocation->wants_help = found == 'h';
        reads_options = found != -1; /* which it is after "--" */
    }
    invocation->operands[invocation->operand_count] = NULL;
    return is_valid && (!arena->failed || !error_no_memory(error));
}
