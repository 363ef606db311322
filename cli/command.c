#include "command.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

const char *invocation_option(const struct invocation *invocation, const char *name) {
    const struct command_option *options = invocation->command->options;
    for (int i = 0; i < MAX_OPTIONS && options[i].name; i++) {
        if (strcmp(options[i].name, name) == 0) {
            return invocation->values[i];
        }
    }
    return NULL;
}

PRINTF_LIKE(1, 0) static void complain(const char *format, va_list arguments) {
    char message[2048];
    (void)vsnprintf(message, sizeof message, format, arguments);
    struct buffer printable = {0};
    utf8_add_printable(&printable, span_of(message));
    (void)fprintf(stderr, "reflect: %s\n",
                  printable.failed ? "out of memory" : buffer_text(&printable));
    buffer_free(&printable);
}

int command_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return EXIT_FAILED;
}

int command_misused(const struct invocation *invocation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "Try 'reflect %s --help'.\n", invocation->command->name);
    return EXIT_USAGE;
}
