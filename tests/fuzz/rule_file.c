/* Any bytes as a rule file, and as a lesson to write into one. Each rule must be a line of JSON. */
#include "sharing/markdown.h"
#include "sharing/rules.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct span text = {size ? (const char *)data : "", size};
    struct arena arena = {0};
    struct buffer out = {0};
    struct error error;
    int code = rules_read_markdown(text, &out, &error);
    for (struct span rest = buffer_span(&out); rest.size;) {
        struct json *rule = NULL;
        if (json_parse(&arena, span_take_until(&rest, '\n'), &rule, &error) != SQLITE_OK) {
            abort();
        }
    }
    if (code == SQLITE_OK) {
        markdown_add_lesson(&out, text, text);
    }
    buffer_free(&out);
    arena_free(&arena);
    return 0;
}
