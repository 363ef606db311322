#include "sharing/cycles.h"

#include <stdlib.h>

struct node {
    const char *id;
    const char *successor_id;
    struct node *successor;
    const struct node *reached_from;
};

static int compare_ids(const void *left, const void *right) {
    return strcmp(((const struct node *)left)->id, ((const struct node *)right)->id);
}

static void link_nodes(struct node *nodes, size_t count) {
    qsort(nodes, count, sizeof *nodes, compare_ids);
    for (size_t i = 0; i < count; i++) {
        struct node wanted = {.id = nodes[i].successor_id};
        nodes[i].successor =
            wanted.id ? bsearch(&wanted, nodes, count, sizeof *nodes, compare_ids) : NULL;
    }
}

/* The head of the cycle that this walk is the first to enter, or NULL. */
static const struct node *walk(struct node *start) {
    struct node *node = start;
    for (; node && !node->reached_from; node = node->successor) {
        node->reached_from = start;
    }
    if (!node || node->reached_from != start) {
        return NULL;
    }
    const struct node *head = node;
    for (const struct node *next = node->successor; next && next != node; next = next->successor) {
        head = next > head ? next : head;
    }
    return head;
}

void cycles_add_heads(struct buffer *out, struct arena *arena, const struct json *successors) {
    size_t count = json_has_type(successors, JSON_OBJECT) ? json_count(successors) : 0;
    struct node *nodes = count ? arena_alloc(arena, count * sizeof *nodes) : NULL;
    buffer_add_char(out, '[');
    if (nodes) {
        struct node *node = nodes;
        for (const struct json *member = successors->first; member; member = member->next) {
            *node++ = (struct node){.id = member->key, .successor_id = json_text(member)};
        }
        link_nodes(nodes, count);
        for (size_t i = 0; i < count; i++) {
            const struct node *head = walk(&nodes[i]);
            if (head) {
                json_add_comma(out);
                json_add_string(out, span_of(head->id));
            }
        }
    }
    buffer_add_char(out, ']');
}
