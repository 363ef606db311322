#include "parse/layout.h"

enum { MOST_HELD_LINES = 100, MAX_HELD_SIZE = 1 << 15, FEWEST_SPACED_LINES = 8 };

/* How much of a line's indentation may be a margin, and not the tool's own. */
static size_t spare_indent(struct span line) {
    struct span body = span_trim_start(line);
    size_t indent = line.size - body.size;
    int number = 0;
    if (span_starts(body, "● ") || span_starts(body, "+ Exception Group")) { /* indented by two */
        return indent > 2 ? indent - 2 : 0;
    }
    return span_take_int(&body, &number) && span_starts(body, "\t") ? 0 : indent; /* cat -n */
}

/* Doubling leaves an odd number of blanks between any two lines of text. */
static void measure(struct layout *layout, struct span line) {
    if (!span_trim_start(line).size) {
        layout->blanks++;
        return;
    }
    size_t indent = spare_indent(line);
    layout->margin = !layout->text_lines || indent < layout->margin ? indent : layout->margin;
    layout->is_single_spaced |= layout->text_lines && layout->blanks % 2 == 0;
    layout->text_lines++;
    layout->blanks = 0;
}

static void give(struct layout *layout, struct span line) {
    if (layout->margin || !layout->is_single_spaced) {
        measure(layout, line);
    }
    if (layout->is_single_spaced || layout->blanks % 2 == 0) {
        layout->take(layout->context, span_from(line, layout->margin));
    }
}

static void give_held(struct layout *layout) {
    layout->is_known = true;
    layout->is_single_spaced |= layout->text_lines < FEWEST_SPACED_LINES;
    layout->blanks = 1; /* as if the doubling had begun before the first line */
    for (struct span rest = buffer_span(&layout->held); rest.size;) {
        give(layout, span_take_until(&rest, '\n'));
    }
}

void layout_feed(void *context, struct span line) {
    struct layout *layout = context;
    if (layout->is_known) {
        give(layout, line);
        return;
    }
    measure(layout, line);
    if (!layout->text_lines) {
        return;
    }
    bool is_markup = span_starts(line, "<"); /* whose reader must see it at once */
    if (is_markup || (!layout->margin && layout->is_single_spaced) ||
        layout->text_lines > MOST_HELD_LINES || layout->held.size + line.size > MAX_HELD_SIZE) {
        give_held(layout);
        give(layout, line);
        return;
    }
    buffer_add(&layout->held, line);
    buffer_add_char(&layout->held, '\n');
}

bool layout_finish(struct layout *layout) {
    if (!layout->is_known) {
        give_held(layout);
    }
    return !layout->held.failed;
}

void layout_free(struct layout *layout) {
    buffer_free(&layout->held);
}
