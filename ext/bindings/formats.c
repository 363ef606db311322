/* The table of log formats. */
#include "parse/catalog.h"
#include "session/binding.h"

static const char *origin_of(const struct format *format) {
    if (format->is_users) {
        return "user";
    }
    return format->has_entries && !format->read_line ? "data" : "c";
}

/* reflect_formats: every format, and where it is written. */
static int list_formats(struct sql_call *call) {
    struct classifier *classifier = NULL;
    struct catalog *catalog = NULL;
    int code = session_classifier(call->session, &classifier, &call->error);
    if (code == SQLITE_OK) {
        code = classifier_catalog(classifier, &catalog, &call->error);
    }
    for (size_t i = 0; code == SQLITE_OK && i < catalog->count; i++) {
        sql_give_text(call, span_of(catalog->formats[i]->name));
        sql_give_text(call, span_of(catalog->formats[i]->language));
        code = sql_give_text(call, span_of(origin_of(catalog->formats[i])));
    }
    return code;
}

static const struct sql_table tables[] = {
    {"reflect_formats", "name,language,origin", "", 0, list_formats},
    {0},
};

const struct bindings formats_bindings = {.tables = tables};
