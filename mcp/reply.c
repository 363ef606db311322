#include "reply.h"

#include "base/version.h"
#include "stop.h"

#include <errno.h>
#include <unistd.h>

static void send_line(struct buffer *line) {
    buffer_add_char(line, '\n');
    struct span rest = line->failed ? span_of("{\"jsonrpc\":\"2.0\",\"error\":{\"code\":-32603,"
                                              "\"message\":\"out of memory\"}}\n")
                                    : buffer_span(line);
    while (rest.size && !stop_is_requested()) {
        ssize_t written = write(STDOUT_FILENO, rest.data, rest.size);
        if (written >= 0) {
            rest = span_from(rest, (size_t)written);
        } else if (errno == EAGAIN) {
            sqlite3_sleep(1);
        } else if (errno != EINTR) {
            stop_request();
        }
    }
    buffer_free(line);
}

/* Frees `from`, and passes its failure on. */
static void move_text(struct buffer *to, struct buffer *from) {
    buffer_add(to, buffer_span(from));
    to->failed = to->failed || from->failed;
    buffer_free(from);
}

static struct buffer start_reply(const struct recipient *to) {
    struct buffer message = {0};
    buffer_add_text(&message, "{\"jsonrpc\":\"2.0\"");
    if (to->id.data || to->needs_id) {
        json_add_key(&message, "id");
        buffer_add(&message, to->id.data ? to->id : span_of("null"));
    }
    return message;
}

static void finish_reply(const struct recipient *to, struct buffer *message) {
    buffer_add_text(message, "}}");
    if (to->batch) {
        buffer_add_text(&to->batch->replies, to->batch->replies.size ? "," : "[");
        move_text(&to->batch->replies, message);
    } else {
        send_line(message);
    }
}

void reply_add_identity(struct buffer *out) {
    buffer_add_text(out, "{\"name\":\"reflect\",\"version\":\"" REFLECT_VERSION "\"}");
}

void reply_result(const struct recipient *to, struct buffer *members) {
    struct buffer message = start_reply(to);
    buffer_add_text(&message, ",\"result\":{");
    move_text(&message, members);
    if (to->is_modern) {
        json_add_member(&message, "resultType", "complete");
        buffer_add_text(&message, ",\"_meta\":{\"" META_PREFIX "serverInfo\":");
        reply_add_identity(&message);
        buffer_add_char(&message, '}');
    }
    finish_reply(to, &message);
}

/* Text only: some clients show only `content`, and sending both would double the size. */
static void reply_content(const struct recipient *to, struct buffer *json, bool is_error) {
    struct buffer members = {.failed = json->failed};
    buffer_add_text(&members, "\"content\":[{\"type\":\"text\",\"text\":");
    json_add_string(&members, buffer_span(json));
    buffer_add_text(&members, is_error ? "}],\"isError\":true" : "}],\"isError\":false");
    buffer_free(json);
    reply_result(to, &members);
}

void reply_tool_result(const struct recipient *to, struct buffer *json) {
    reply_content(to, json, false);
}

void reply_tool_error(const struct recipient *to, const char *message) {
    struct buffer json = {0};
    buffer_add_char(&json, '{');
    json_add_member(&json, "error", message);
    buffer_add_char(&json, '}');
    reply_content(to, &json, true);
}

void reply_error(const struct recipient *to, enum rpc_code code, const char *text,
                 const char *data) {
    struct buffer message = start_reply(to);
    buffer_printf(&message, ",\"error\":{\"code\":%d", code);
    json_add_member(&message, "message", text);
    if (data) {
        json_add_key(&message, "data");
        buffer_add_text(&message, data);
    }
    finish_reply(to, &message);
}

void notify(const char *method, struct buffer *params) {
    struct buffer message = {0};
    buffer_printf(&message, "{\"jsonrpc\":\"2.0\",\"method\":\"%s\",\"params\":", method);
    move_text(&message, params);
    buffer_add_char(&message, '}');
    send_line(&message);
}

void ask_client(const char *id, const char *method) {
    struct buffer message = {0};
    buffer_printf(&message, "{\"jsonrpc\":\"2.0\",\"id\":%s,\"method\":\"%s\"}", id, method);
    send_line(&message);
}

void batch_release(struct batch *batch) {
    if (!batch || --batch->holders > 0) {
        return;
    }
    if (batch->replies.size || batch->replies.failed) {
        buffer_add_char(&batch->replies, ']');
        send_line(&batch->replies);
    }
    sqlite3_free(batch);
}
