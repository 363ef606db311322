/* Reads the command line and runs the command that it names. */
#include "base/arena.h"
#include "base/buffer.h"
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

/* The option of this name, or else the only one that starts with it. -1 when there is none. */
static int find_option(const struct command_option *options, struct span name) {
    int found = -1;
    int matches = 0;
    for (int i = 0; i < MAX_OPTIONS && options[i].name; i++) {
        if (span_is(name, options[i].name)) {
            return i;
        }
        if (name.size && span_same(span_head(span_of(options[i].name), name.size), name)) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : -1;
}

/* Reads the option at `**words`, and steps to its value when that is the next word. */
static bool read_option(struct invocation *invocation, char ***words, struct arena *arena,
                        struct error *error) {
    const char *word = **words;
    const char *equals = strchr(word, '=');
    struct span name = span_head(span_of(word), equals ? (size_t)(equals - word) : SIZE_MAX);
    const struct command_option *options = invocation->command->options;
    int index = span_starts(name, "--") ? find_option(options, span_from(name, 2)) : -1;
    if (index < 0) {
        return !error_set(error, EXIT_USAGE, "unknown option %.*s", SPAN_FORMAT(name));
    }
    const struct command_option *option = &options[index];
    const char **kept = &invocation->values[index];
    if (!option->value) {
        *kept = "";
        return !equals || !error_set(error, EXIT_USAGE, "--%s takes no value", option->name);
    }
    const char *value = equals ? equals + 1 : *++*words;
    if (!value) {
        return !error_set(error, EXIT_USAGE, "--%s needs %s", option->name, option->value);
    }
    if (*kept && strcmp(option->value, LIST_VALUE) == 0) {
        struct buffer list = {0};
        buffer_printf(&list, "%s,%s", *kept, value);
        value = arena_take(arena, &list).data;
    }
    *kept = value;
    return !arena->failed || !error_no_memory(error);
}

/* Text such as "--force is needed" or a SQL comment is none: no option has a space in its name. */
static bool is_option(const char *word) {
    char after_name = word[strcspn(word, "= \t\n")];
    return word[0] == '-' && word[1] != '\0' && (after_name == '=' || after_name == '\0');
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run(const struct command *command, char **words, struct arena *arena) {
    struct invocation invocation = {.command = command, .operands = words};
    struct error error;
    bool reads_options = true;
    bool is_valid = true;
    for (; is_valid && *words; words++) {
        if (!reads_options || !is_option(*words)) {
            invocation.operands[invocation.operand_count++] = *words;
            reads_options = reads_options && !command->ends_options_at_operand;
        } else if (strcmp(*words, "--") == 0) {
            reads_options = false;
        } else if (asks_for_help(*words)) {
            return print_help(command);
        } else {
            is_valid = read_option(&invocation, &words, arena, &error);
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

static const struct command *find_command(const char *name) {
    const struct command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0) {
        command++;
    }
    return *command;
}

int main(int count, char **words) {
    store_tune_library();
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (count > 2 && strcmp(words[1], "--json") == 0) { /* it may come before the command */
        char *option = words[1];
        words[1] = words[2];
        words[2] = option;
    }
    bool wants_help = asks_for_help(words[1]) || strcmp(words[1], "help") == 0;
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
    int status = wants_help ? print_help(command) : run(command, words + 2, &arena);
    arena_free(&arena);
    return status;
}
