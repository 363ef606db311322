#include "base/json.h"
#include "base/utf8.h"

static void add_escape(struct buffer *out, char c) {
    if (c == '"' || c == '\\' || c == '\n') {
        buffer_add_char(out, '\\');
        buffer_add_char(out, (char)(c == '\n' ? 'n' : c));
    } else {
        buffer_printf(out, "\\u%04x", c ? (unsigned)c : UTF8_REPLACEMENT);
    }
}

void json_add_string(struct buffer *out, struct span text) {
    if (!text.data) {
        buffer_add_text(out, "null");
        return;
    }
    buffer_add_char(out, '"');
    size_t start = 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if ((unsigned char)c < ' ' || c == '"' || c == '\\') {
            utf8_add_repaired(out, (struct span){text.data + start, i - start});
            add_escape(out, c);
            start = i + 1;
        }
    }
    utf8_add_repaired(out, span_from(text, start));
    buffer_add_char(out, '"');
}

void json_add_comma(struct buffer *out) {
    if (!span_ends(buffer_span(out), "{") && !span_ends(buffer_span(out), "[")) {
        buffer_add_char(out, ',');
    }
}

void json_add_key(struct buffer *out, const char *key) {
    json_add_comma(out);
    json_add_string(out, span_of(key));
    buffer_add_char(out, ':');
}

void json_add_member(struct buffer *out, const char *key, const char *text) {
    json_add_key(out, key);
    json_add_string(out, span_of(text));
}

void json_add_position(struct buffer *out, const char *key, int position) {
    json_add_key(out, key);
    if (position) {
        buffer_printf(out, "%d", position);
    } else {
        buffer_add_text(out, "null");
    }
}

void json_add_value(struct buffer *out, const struct json *value) {
    if (value->type == JSON_STRING) {
        json_add_string(out, value->string);
        return;
    }
    if (value->type != JSON_ARRAY && value->type != JSON_OBJECT) {
        buffer_add(out, value->source);
        return;
    }
    bool is_object = value->type == JSON_OBJECT;
    buffer_add_text(out, is_object ? "{" : "[");
    for (const struct json *child = value->first; child; child = child->next) {
        if (is_object) {
            json_add_key(out, child->key);
        } else {
            json_add_comma(out);
        }
        json_add_value(out, child);
    }
    buffer_add_text(out, is_object ? "}" : "]");
}
