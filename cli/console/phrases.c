#include "console/phrases.h"

#include "console/grid.h"

enum { DATE_SIZE = 10, SHORT_ID_SIZE = 8 };

struct span text_of(const struct json *object, const char *key) {
    const char *text = json_text(json_member(object, key));
    return span_of(text ? text : "");
}

int count_of(const struct json *object, const char *key) {
    return json_int(json_member(object, key), 0);
}

double number_of(const struct json *object, const char *key) {
    const struct json *value = json_member(object, key);
    return value ? value->number : 0;
}

struct span day_of(const struct json *object, const char *key) {
    return span_head(text_of(object, key), DATE_SIZE);
}

const char *plural(long long count) {
    return count == 1 ? "" : "s";
}

enum style confidence_style(double confidence) {
    if (confidence == 0.5) {
        return STYLE_PLAIN;
    }
    return confidence > 0.5 ? STYLE_GOOD : STYLE_BAD;
}

struct span confidence_phrase(struct command_context *command, const struct json *lesson) {
    int helpful = count_of(lesson, "validation_count");
    int unhelpful = count_of(lesson, "contradiction_count");
    struct buffer text = {0};
    buffer_printf(&text, "%.2f", number_of(lesson, "confidence"));
    if (helpful || unhelpful) {
        buffer_printf(&text, " (%d helpful, %d unhelpful)", helpful, unhelpful);
    }
    return arena_take(&command->variables.arena, &text);
}

struct span tags_phrase(struct command_context *command, const struct json *lesson) {
    struct buffer text = {0};
    for (const struct json *tag = json_items(json_member(lesson, "tags")); tag; tag = tag->next) {
        buffer_add_text(&text, text.size ? ", " : "");
        buffer_add(&text, tag->string);
    }
    return arena_take(&command->variables.arena, &text);
}

struct span remedy_record_phrase(struct command_context *command, const struct json *remedy) {
    int worked = count_of(remedy, "times_worked");
    struct buffer text = {0};
    buffer_printf(&text, "worked %d time%s, failed %d", worked, plural(worked),
                  count_of(remedy, "times_failed"));
    return arena_take(&command->variables.arena, &text);
}

struct span place_phrase(struct command_context *command, const struct json *error) {
    struct buffer text = {0};
    buffer_add(&text, text_of(error, "file"));
    if (text.size && count_of(error, "line")) {
        buffer_printf(&text, ":%d", count_of(error, "line"));
        if (count_of(error, "column")) {
            buffer_printf(&text, ":%d", count_of(error, "column"));
        }
    }
    return arena_take(&command->variables.arena, &text);
}

const struct json *shared_endings(struct command_context *command) {
    command_run(command, ACCESS_READ, "sql/commands/shared_endings.sql");
    return command_json(command, "result");
}

struct span short_id(const struct json *lesson, const struct json *shared) {
    struct span id = text_of(lesson, "id");
    struct span end = span_from(id, id.size > SHORT_ID_SIZE ? id.size - SHORT_ID_SIZE : 0);
    for (size_t i = 0; i < end.size; i++) {
        if (!ascii_is_alnum(end.data[i])) {
            return id;
        }
    }
    for (const struct json *other = json_items(shared); other; other = other->next) {
        if (span_is_ignoring_case(end, other->string.data)) {
            return id;
        }
    }
    return end;
}

static struct span sparkline(struct command_context *command, const struct json *counts) {
    static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    long long most = 1;
    for (const struct json *count = json_items(counts); count; count = count->next) {
        most = json_int(count, 0) > most ? json_int(count, 0) : most;
    }
    struct buffer text = {0};
    long long tallest = COUNT_OF(bars) - 1;
    for (const struct json *count = json_items(counts); count; count = count->next) {
        long long value = json_int(count, 0);
        buffer_add_text(&text, bars[value > 0 ? (value * tallest + most - 1) / most : 0]);
    }
    return arena_take(&command->variables.arena, &text);
}

static enum style trend_style(struct span trend) {
    if (span_is(trend, "stable")) {
        return STYLE_DIM;
    }
    return span_is(trend, "increasing") ? STYLE_BAD : STYLE_GOOD;
}

void show_patterns(struct command_context *command, const struct json *patterns) {
    static const struct grid_column columns[] = {
        {"PATTERN", .may_wrap = true},      {"COUNT", .is_number = true},
        {"12 WEEKS", .may_wrap = false},    {"TREND", .is_optional = true},
        {"LAST SEEN", .is_optional = true}, {"CATEGORY", .is_optional = true},
    };
    struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns)};
    variables_set_text(&command->variables, "patterns", patterns->source);
    command_run(command, ACCESS_READ, "sql/commands/pattern_weeks.sql");
    const struct json *weeks = json_items(command_json(command, "result"));
    for (const struct json *pattern = json_items(patterns); pattern && weeks;
         pattern = pattern->next, weeks = weeks->next) {
        grid_add(&grid, STYLE_PLAIN, text_of(pattern, "id"));
        grid_printf(&grid, STYLE_PLAIN, "%d", count_of(pattern, "occurrences"));
        grid_add(&grid, STYLE_NAME, sparkline(command, weeks));
        grid_add(&grid, trend_style(text_of(pattern, "trend")), text_of(pattern, "trend"));
        grid_add(&grid, STYLE_DIM, day_of(pattern, "last_seen"));
        grid_add(&grid, STYLE_DIM, text_of(pattern, "category"));
    }
    grid_show(&grid, &command->screen);
}
