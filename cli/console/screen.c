#include "console/screen.h"

#include "base/utf8.h"
#include "console/columns.h"
#include "host/files.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, LEAST_WIDTH = 20, LEAST_PARAGRAPH = 16, READABLE_WIDTH = 100 };

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",  [STYLE_DIM] = "2",      [STYLE_NAME] = "36",
    [STYLE_GOOD] = "32", [STYLE_WARNING] = "33", [STYLE_BAD] = "31",
};

bool is_capable_terminal(int descriptor) {
    return isatty(descriptor) && !span_is(span_of(environment_value("TERM")), "dumb");
}

static size_t terminal_width(void) {
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) {
        return USUAL_WIDTH;
    }
    return size.ws_col < LEAST_WIDTH ? LEAST_WIDTH : size.ws_col;
}

void screen_open(struct screen *screen) {
    *screen = (struct screen){
        .width = isatty(STDOUT_FILENO) ? terminal_width() : NO_WIDTH_LIMIT,
        .has_colour = is_capable_terminal(STDOUT_FILENO) && !environment_value("NO_COLOR"),
    };
}

bool screen_flush(struct screen *screen) {
    if (screen->out.failed) {
        return false;
    }
    (void)fwrite(buffer_text(&screen->out), 1, screen->out.size, stdout);
    (void)fflush(stdout); /* main reports a failure */
    buffer_truncate(&screen->out, 0);
    return true;
}

void screen_clean(struct buffer *out, struct span text, bool joins_lines) {
    size_t kept = out->size;
    utf8_add_printable(out, text);
    bool is_in_gap = false;
    for (size_t i = kept; i < out->size; i++) {
        char c = out->data[i];
        bool is_gap = joins_lines && (c == '\n' || (is_in_gap && ascii_is_space(c)));
        if (!is_gap || !is_in_gap) {
            out->data[kept++] = (char)(is_gap || c == '\t' ? ' ' : c);
        }
        is_in_gap = is_gap;
    }
    buffer_truncate(out, kept);
}

void screen_add(struct screen *screen, enum style style, struct span text) {
    if (!text.size) {
        return;
    }
    struct buffer *out = &screen->out;
    for (; screen->blanks; screen->blanks--) {
        buffer_add_char(out, ' ');
    }
    bool is_styled = screen->has_colour && style != STYLE_PLAIN;
    if (is_styled) {
        buffer_printf(out, "\033[%sm", style_codes[style]);
    }
    size_t start = out->size;
    screen_clean(out, text, true);
    screen->column += columns_of(span_from(buffer_span(out), start));
    buffer_add_text(out, is_styled ? "\033[0m" : "");
}

void screen_move_to(struct screen *screen, size_t column) {
    if (column > screen->column) {
        screen->blanks += column - screen->column;
        screen->column = column;
    }
}

void screen_end_line(struct screen *screen) {
    buffer_add_char(&screen->out, '\n');
    screen->column = 0;
    screen->blanks = 0;
}

void screen_paragraph(struct screen *screen, enum style style, struct span text) {
    if (screen->column + LEAST_PARAGRAPH > screen->width) {
        screen_end_line(screen);
        screen_move_to(screen, 2);
    }
    size_t indent = screen->column;
    size_t width = screen->width - indent;
    if (screen->width != NO_WIDTH_LIMIT && width > READABLE_WIDTH) {
        width = READABLE_WIDTH;
    }
    struct buffer clean = {0};
    screen_clean(&clean, text, false);
    struct span rest = span_trim_end(buffer_span(&clean));
    do {
        screen_move_to(screen, indent);
        screen_add(screen, style, columns_take_line(&rest, width));
        screen_end_line(screen);
    } while (rest.size);
    screen->out.failed |= clean.failed;
    buffer_free(&clean);
}

void screen_say(struct screen *screen, enum style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    screen->out.failed |= !text;
    screen_paragraph(screen, style, span_of(text));
    sqlite3_free(text);
}

void screen_field(struct screen *screen, size_t margin, const char *label, enum style style,
                  struct span text) {
    if (span_trim(text).size) {
        screen_add(screen, STYLE_DIM, span_of(label));
        screen_move_to(screen, screen->column < margin ? margin : screen->column + 1);
        screen_paragraph(screen, style, text);
    }
}

void add_inert_json(struct buffer *out, struct span json, const char *also) {
    while (json.size) {
        size_t plain = 0;
        while (plain < json.size && json.data[plain] >= ' ' && json.data[plain] <= '~' &&
               !strchr(also, json.data[plain])) {
            plain++;
        }
        buffer_add(out, span_head(json, plain));
        json = span_from(json, plain);
        if (!json.size) {
            break;
        }
        int32_t c = utf8_take(&json);
        bool reorders = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
        if (c <= 0x9f || reorders) {
            buffer_printf(out, "\\u%04x", (unsigned)c);
        } else {
            utf8_add(out, c);
        }
    }
}
