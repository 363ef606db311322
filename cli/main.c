/* Reads the command line and runs the command that it names. */
#include "base/span.h"
#include "base/version.h"
#include "command.h"
#include "host/store.h"

#include <errno.h>
#include <stdio.h>

#define ENTRY(name) extern const struct command name##_command;
#include "commands.inc"
#undef ENTRY

static const struct command *const commands[] = {
#define ENTRY(name) &name##_command,
#include "commands.inc"
#undef ENTRY
    NULL,
};

static void print_overview(FILE *out) {
    (void)fputs("Usage: reflect COMMAND [OPTIONS]\n\n"
                "A memory that stops coding agents from repeating their mistakes.\n\nCommands:\n",
                out);
    for (const struct command *const *command = commands; *command; command++) {
        (void)fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    }
    (void)fputs("\n'reflect COMMAND --help' describes one, and 'reflect --version' prints the "
                "version.\n",
                out);
}

static int print_help(const struct command *command) {
    printf("Usage: reflect %s [OPTIONS]%s%s\n\n%s\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", command->summary);
    if (command->details) {
        printf("\n%s\n", command->details);
    }
    printf("\nOptions:\n");
    for (int i = 0; i < MAX_OPTIONS && command->options[i].name; i++) {
        const struct command_option *option = &command->options[i];
        char usage[64];
        (void)snprintf(usage, sizeof usage, "--%s %s", option->name,
                       option->value ? option->value : "");
        printf("  %-24s %s\n", usage, option->help);
    }
    printf("  %-24s %s\n", "--help", "Show this help");
    return EXIT_OK;
}

/* Reads the option at `**words`, and steps to its value when that is the next word. */
static bool read_option(struct invocation *invocation, char ***words, struct error *error) {
    const char *word = **words;
    const char *equals = strchr(word, '=');
    struct span name = span_head(span_of(word), equals ? (size_t)(equals - word) : SIZE_MAX);
    const struct command_option *options = invocation->command->options;
    for (int i = 0; i < MAX_OPTIONS && options[i].name; i++) {
        if (!span_starts(name, "--") || !span_is(span_from(name, 2), options[i].name)) {
            continue;
        }
        if (!options[i].value) {
            invocation->values[i] = "";
            return !equals || !error_set(error, EXIT_USAGE, "--%s takes no value", options[i].name);
        }
        invocation->values[i] = equals ? equals + 1 : *++*words;
        return invocation->values[i] ||
               !error_set(error, EXIT_USAGE, "--%s needs %s", options[i].name, options[i].value);
    }
    return !error_set(error, EXIT_USAGE, "unknown option %.*s", SPAN_FORMAT(name));
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run(const struct command *command, char **words) {
    struct invocation invocation = {.command = command, .operands = words};
    struct error error;
    bool reads_options = true;
    bool is_valid = true;
    for (; is_valid && *words; words++) {
        if (!reads_options || (*words)[0] != '-' || (*words)[1] == '\0') {
            invocation.operands[invocation.operand_count++] = *words;
            reads_options = reads_options && !command->ends_options_at_operand;
        } else if (strcmp(*words, "--") == 0) {
            reads_options = false;
        } else if (asks_for_help(*words)) {
            return print_help(command);
        } else {
            is_valid = read_option(&invocation, &words, &error);
        }
    }
    invocation.operands[invocation.operand_count] = NULL;

    if (command->never_fails) {
        return command->run(&invocation);
    }
    if (!is_valid) {
        return command_misused(&invocation, "%s", error.message);
    }
    if (invocation.operand_count < command->least_operands) {
        return command_misused(&invocation, "%s needs %s", command->name, command->operands);
    }
    if (command->most_operands >= 0 && invocation.operand_count > command->most_operands) {
        return command_misused(&invocation, "unexpected argument '%s'",
                               invocation.operands[command->most_operands]);
    }
    int status = command->run(&invocation);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return command_fail("cannot write the output: %s", strerror(errno));
    }
    return status;
}

int main(int count, char **words) {
    store_tune_library();
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    bool wants_help = asks_for_help(words[1]) || strcmp(words[1], "help") == 0;
    if (wants_help && count == 2) {
        print_overview(stdout);
        return EXIT_OK;
    }
    if (strcmp(words[1], "--version") == 0) {
        printf("reflect %s\n", REFLECT_VERSION);
        return EXIT_OK;
    }
    const char *name = words[wants_help ? 2 : 1];
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return wants_help ? print_help(*command) : run(*command, words + 2);
        }
    }
    command_fail("unknown command '%s'. Try 'reflect --help'.", name);
    return EXIT_USAGE;
}
