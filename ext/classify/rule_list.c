#include "classify/rule_list.h"

bool rule_list_take(struct span *list, struct span *item) {
    span_take_until(list, '\'');
    if (!list->size) {
        return false;
    }
    if (!span_take(list, "''")) {
        *item = span_take_until(list, '\'');
        return true;
    }
    struct span start = *list;
    do {
        span_take_until(list, '\'');
    } while (list->size && !span_take(list, "''"));
    while (span_take(list, "'")) {
        /* Quotes before the closing three belong to the string. */
    }
    *item = span_head(start, start.size - list->size - strlen("'''"));
    return true;
}
