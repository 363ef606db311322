/* TOML's values that have no quotes or brackets: booleans, numbers, dates and times. */
#include "config/toml_reader.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_EXPONENT = 10 * TOML_MAX_SIZE }; /* no run of digits can bring it back in range */

/* Steps over digits of the base, which single underscores may join, and appends them. */
static size_t take_digits(struct span *text, int base, struct buffer *digits) {
    size_t count = 0;
    for (;; count++) {
        struct span rest = *text;
        if (count) {
            span_take(&rest, "_");
        }
        int digit = rest.size ? ascii_hex_value(rest.data[0]) : -1;
        if (digit < 0 || digit >= base) {
            return count;
        }
        buffer_add_char(digits, rest.data[0]);
        *text = span_from(rest, 1);
    }
}

/* False when the value is past `most`. */
static bool value_of_digits(struct span digits, int base, uint64_t most, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        uint64_t digit = (uint64_t)ascii_hex_value(digits.data[i]);
        if (*value > (most - digit) / (uint64_t)base) {
            return false;
        }
        *value = *value * (uint64_t)base + digit;
    }
    return true;
}

static bool take_minus(struct span *text) {
    return !span_take(text, "+") && span_take(text, "-");
}

static bool finish_integer(struct toml_reader *reader, int base, bool is_negative,
                           struct toml *value) {
    uint64_t size = 0;
    uint64_t most = (uint64_t)INT64_MAX + is_negative;
    if (!value_of_digits(buffer_span(&reader->scratch), base, most, &size)) {
        return toml_fail(reader, "the integer does not fit in 64 bits");
    }
    value->type = TOML_INTEGER;
    value->integer = (int64_t)(is_negative ? 0 - size : size);
    return true;
}

/* Reads what follows a float's whole part, whose digits are in `digits`. */
static bool finish_float(struct span text, struct buffer *digits, double *real) {
    long long exponent = 0;
    if (span_take(&text, ".")) {
        exponent = -(long long)take_digits(&text, 10, digits);
        if (!exponent) {
            return false;
        }
    }
    if (span_take(&text, "e") || span_take(&text, "E")) {
        bool is_negative = take_minus(&text);
        size_t mantissa_size = digits->size;
        uint64_t power = 0;
        if (!take_digits(&text, 10, digits)) {
            return false;
        }
        struct span written = span_from(buffer_span(digits), mantissa_size);
        if (!value_of_digits(written, 10, LARGEST_EXPONENT, &power)) {
            power = LARGEST_EXPONENT;
        }
        exponent += is_negative ? -(long long)power : (long long)power;
        buffer_truncate(digits, mantissa_size);
    }
    /* Without a decimal point, strtod reads the same in every locale. */
    buffer_printf(digits, "e%lld", exponent);
    *real = strtod(buffer_text(digits), NULL);
    return text.size == 0;
}

static bool read_number(struct toml_reader *reader, struct span text, struct toml *value) {
    static const struct {
        const char *prefix;
        int base;
    } bases[] = {{"0x", 16}, {"0o", 8}, {"0b", 2}};

    struct buffer *digits = &reader->scratch;
    buffer_truncate(digits, 0);
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        if (span_take(&text, bases[i].prefix)) {
            return take_digits(&text, bases[i].base, digits) && !text.size &&
                   finish_integer(reader, bases[i].base, false, value);
        }
    }
    bool is_negative = take_minus(&text);
    double size = span_is(text, "inf") ? INFINITY : NAN;
    if (!span_is(text, "inf") && !span_is(text, "nan")) {
        bool starts_with_zero = span_starts(text, "0");
        size_t count = take_digits(&text, 10, digits);
        if (!count || (starts_with_zero && count > 1)) {
            return false;
        }
        if (!text.size) {
            return finish_integer(reader, 10, is_negative, value);
        }
        if (!finish_float(text, digits, &size)) {
            return false;
        }
    }
    value->type = TOML_FLOAT;
    value->real = is_negative ? -size : size;
    return true;
}

/* Steps over exactly `width` digits. -1 when they are missing or their value is past `most`. */
static int take_field(struct span *text, size_t width, int most) {
    struct span field = span_head(*text, width);
    int value = 0;
    if (field.size < width || !span_take_int(&field, &value) || field.size || value > most) {
        return -1;
    }
    *text = span_from(*text, width);
    return value;
}

static bool take_date(struct span *text) {
    static const int month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year = take_field(text, 4, 9999);
    int month = year >= 0 && span_take(text, "-") ? take_field(text, 2, 12) : -1;
    if (month < 1 || !span_take(text, "-")) {
        return false;
    }
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return take_field(text, 2, month_days[month - 1] + (month == 2 && is_leap)) >= 1;
}

static bool take_hour_and_minute(struct span *text) {
    return take_field(text, 2, 23) >= 0 && span_take(text, ":") && take_field(text, 2, 59) >= 0;
}

static bool take_time(struct span *text) {
    if (!take_hour_and_minute(text) || !span_take(text, ":") || take_field(text, 2, 60) < 0) {
        return false;
    }
    if (!span_take(text, ".")) {
        return true;
    }
    size_t count = 0;
    while (count < text->size && ascii_is_digit(text->data[count])) {
        count++;
    }
    *text = span_from(*text, count);
    return count > 0;
}

static bool is_offset(struct span text) {
    if (span_take(&text, "+") || span_take(&text, "-")) {
        return take_hour_and_minute(&text) && !text.size;
    }
    return span_is_ignoring_case(text, "z");
}

static bool is_datetime(struct span word) {
    struct span text = word;
    if (!take_date(&text)) {
        return take_time(&word) && !word.size;
    }
    if (!span_take(&text, "T") && !span_take(&text, "t") && !span_take(&text, " ")) {
        return !text.size;
    }
    return take_time(&text) && (!text.size || is_offset(text));
}

static size_t word_size(struct span text) {
    size_t size = 0;
    while (size < text.size && text.data[size] &&
           (ascii_is_alnum(text.data[size]) || strchr("_+-.:", text.data[size]))) {
        size++;
    }
    return size;
}

/* The value's text. It holds a space only between a date and its time. */
static struct span next_word(struct span text) {
    struct span rest = text;
    if (take_date(&rest) && span_take(&rest, " ") && rest.size && ascii_is_digit(rest.data[0])) {
        return span_head(text, text.size - rest.size + word_size(rest));
    }
    return span_head(text, word_size(text));
}

bool toml_read_scalar(struct toml_reader *reader, struct toml *value) {
    struct span word = next_word(reader->rest);
    reader->rest = span_from(reader->rest, word.size);
    if (span_is(word, "true") || span_is(word, "false")) {
        value->type = TOML_BOOLEAN;
        value->integer = span_is(word, "true");
        return true;
    }
    if (is_datetime(word)) {
        value->type = TOML_DATETIME;
        return true;
    }
    if (read_number(reader, word, value)) {
        return true;
    }
    if (reader->fault) {
        return false;
    }
    return toml_fail(reader, "expected a value: \"text\" in straight quotes, a number such as 60 "
                             "or 0.75, true or false");
}
