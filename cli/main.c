/* Reads the command line and runs the command that it names. */
#include "base/arena.h"
#include "base/version.h"
#include "command.h"
#include "host/memory.h"
#include "options.h"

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

static void print_options(const struct command_option *options) {
    char usages[MAX_OPTIONS][64];
    int count = 0;
    int width = (int)strlen("--help");
    for (; count < MAX_OPTIONS && options[count].name; count++) {
        const char *value = options[count].value;
        int size = snprintf(usages[count], sizeof usages[count], "--%s %s", options[count].name,
                            value ? value : "");
        width = size > width ? size : width;
    }
    printf("\nOptions:\n");
    for (int i = 0; i < count; i++) {
        printf("  %-*s  %s\n", width, usages[i], options[i].help);
    }
    printf("  %-*s  %s\n", width, "--help", "Show this help");
}

static int print_help(const struct command *command) {
    printf("Usage: reflect %s [OPTIONS]%s%s\n\n%s\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", command->summary);
    if (command->details) {
        printf("\n%s\n", command->details);
    }
    print_options(command->options);
    return EXIT_OK;
}

static int run(const struct command *command, int count, char **words, struct arena *arena) {
    struct invocation invocation = {.command = command};
    struct error error;
    bool is_valid = options_read(&invocation, count, words, arena, &error);
    if (invocation.wants_help) {
        return print_help(command);
    }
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

static const struct command *find_command(const char *name) {
    const struct command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0) {
        command++;
    }
    return *command;
}

int main(int count, char **words) {
    memory_set_up();
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (count > 2 && strcmp(words[1], "--json") == 0) { /* it may come before the command */
        char *option = words[1];
        words[1] = words[2];
        words[2] = option;
    }
    bool wants_help = strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0 ||
                      strcmp(words[1], "help") == 0;
    if (wants_help && count == 2) {
        print_overview(stdout);
        return EXIT_OK;
    }
    if (strcmp(words[1], "--version") == 0 || strcmp(words[1], "-V") == 0) {
        printf("reflect %s\n", REFLECT_VERSION);
        return EXIT_OK;
    }
    const char *name = words[wants_help ? 2 : 1];
    const struct command *command = find_command(name);
    if (!command) {
        command_fail("unknown command '%s'. Try 'reflect --help'.", name);
        return EXIT_USAGE;
    }
    struct arena arena = {0};
    int status = wants_help ? print_help(command) : run(command, count - 1, words + 1, &arena);
    arena_free(&arena);
    return status;
}
