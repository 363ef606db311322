#include "sharing/successors.h"

#include <stdlib.h>

static int compare_ids(const void *left, const void *right) {
    return strcmp(((const struct succession *)left)->id, ((const struct succession *)right)->id);
}

static size_t list_lessons(const struct json *claims, struct succession *lessons) {
    size_t named = 0;
    for (const struct json *claim = json_items(claims); claim; claim = claim->next) {
        const struct json *id = json_items(claim);
        for (int i = 0; i < 2 && json_text(id); i++, id = id->next) {
            lessons[named++].id = json_text(id);
        }
    }
    qsort(lessons, named, sizeof *lessons, compare_ids);
    size_t count = 0;
    for (size_t i = 0; i < named; i++) {
        if (!count || compare_ids(&lessons[i], &lessons[count - 1]) != 0) {
            lessons[count] = (struct succession){.id = lessons[i].id, .family = &lessons[count]};
            count++;
        }
    }
    return count;
}

static struct succession *find(struct succession *lessons, size_t count, const struct json *id) {
    struct succession wanted = {.id = json_text(id)};
    return wanted.id ? bsearch(&wanted, lessons, count, sizeof *lessons, compare_ids) : NULL;
}

static struct succession *least_relative(struct succession *lesson) {
    while (lesson->family != lesson) {
        lesson->family = lesson->family->family;
        lesson = lesson->family;
    }
    return lesson;
}

/* The array is sorted, so addresses compare as ids do. */
static void add_claim(struct succession *lesson, struct succession *successor) {
    if (!lesson->successor || successor > lesson->successor) {
        lesson->successor = successor;
    }
    struct succession *one = least_relative(lesson);
    struct succession *other = least_relative(successor);
    one->family = other->family = one < other ? one : other;
}

/* Opens the cycle that this walk is the first to enter, if there is one. */
static void open_cycle(struct succession *start) {
    struct succession *lesson = start;
    for (; lesson && !lesson->reached_from; lesson = lesson->successor) {
        lesson->reached_from = start;
    }
    if (!lesson || lesson->reached_from != start) {
        return;
    }
    struct succession *greatest = lesson;
    for (struct succession *next = lesson->successor; next && next != lesson;
         next = next->successor) {
        greatest = next > greatest ? next : greatest;
    }
    greatest->successor = NULL;
}

/* A family's least id comes first, so its head is known when the others are reached. */
static void outrank(struct succession *lesson) {
    struct succession *least = least_relative(lesson);
    if (least == lesson) {
        for (lesson->head = lesson; lesson->head->successor;) {
            lesson->head = lesson->head->successor;
        }
    } else if (!lesson->successor && lesson != least->head) {
        lesson->successor = least->head;
        lesson->is_outranked = true;
    }
}

size_t successors_settle(struct arena *arena, const struct json *claims,
                         struct succession **result) {
    struct succession *lessons = arena_alloc(arena, (2 * json_count(claims) + 1) * sizeof *lessons);
    *result = lessons;
    if (!lessons) {
        return 0;
    }
    size_t count = list_lessons(claims, lessons);
    for (const struct json *claim = json_items(claims); claim; claim = claim->next) {
        struct succession *lesson = find(lessons, count, json_items(claim));
        struct succession *successor = lesson ? find(lessons, count, claim->first->next) : NULL;
        if (successor) {
            add_claim(lesson, successor);
        }
    }
    for (size_t i = 0; i < count; i++) {
        open_cycle(&lessons[i]);
    }
    for (size_t i = 0; i < count; i++) {
        outrank(&lessons[i]);
    }
    return count;
}
