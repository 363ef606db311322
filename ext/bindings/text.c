/* SQL functions over plain text and counts. */
#include "session/binding.h"
#include "text/similarity.h"

#include <math.h>

/* reflect_similarity(a, b) */
static int similarity(struct sql_call *call) {
    double result = 0;
    int code = text_similarity(sql_text(call, 0), sql_text(call, 1), &result, &call->error);
    return code == SQLITE_OK ? sql_give_real(call, result) : code;
}

/* reflect_redact(text) */
static int redact_text(struct sql_call *call) {
    struct buffer clean = {0};
    int code = redact(sql_text(call, 0), &clean, &call->error);
    return sql_give_buffer(call, code, &clean);
}

static int read_count(struct sql_call *call, int index, const char *name, double *count) {
    int type = sqlite3_value_numeric_type(call->arguments[index]);
    *count = sqlite3_value_double(call->arguments[index]);
    if ((type != SQLITE_INTEGER && type != SQLITE_FLOAT) || *count < 0 || isinf(*count)) {
        return error_set(&call->error, SQLITE_ERROR,
                         "reflect_confidence: %s must be a number, 0 or more", name);
    }
    return SQLITE_OK;
}

/* reflect_confidence(validations, contradictions [, 'clamped']): Laplace's rule of succession, or
 * the formula of reflect-mcp 0.1. */
static int confidence(struct sql_call *call) {
    double good = 0;
    double bad = 0;
    if (read_count(call, 0, "validations", &good) != SQLITE_OK ||
        read_count(call, 1, "contradictions", &bad) != SQLITE_OK) {
        return SQLITE_ERROR;
    }
    struct span formula = sql_text(call, 2);
    if (!formula.data) {
        return sql_give_real(call, (good + 1) / (good + bad + 2));
    }
    if (!span_is_ignoring_case(formula, "clamped")) {
        return error_set(&call->error, SQLITE_ERROR,
                         "reflect_confidence: the third argument must be 'clamped' or left out");
    }
    return sql_give_real(call, fmin(1, fmax(0, 0.5 + (good - bad) / (good + bad + 2))));
}

static const struct sql_function functions[] = {
    {"reflect_similarity", 2, 2, SQL_PURE, similarity},
    {"reflect_redact", 1, 1, SQL_PURE, redact_text},
    {"reflect_confidence", 2, 3, SQL_PURE, confidence},
    {0},
};

const struct bindings text_bindings = {.functions = functions};
