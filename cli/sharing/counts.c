#include "sharing/counts.h"

struct phrase {
    const char *count;
    const char *one;
    const char *many;
};

static const struct phrase additions[] = {
    {"lessons", "new lesson", "new lessons"},
    {"updated", "updated lesson", "updated lessons"},
    {"wordings", "wording", "wordings"},
    {"signals", "signal", "signals"},
    {"votes", "vote", "votes"},
    {"supersessions", "supersession", "supersessions"},
    {"edits", "edit", "edits"},
    {"cues", "cue", "cues"},
    {"retirements", "retirement", "retirements"},
    {"erased", "erasure", "erasures"},
    {"remedies", "remedy", "remedies"},
};

static const struct phrase remarks[] = {
    {"conflicts", "lesson has more than one text; the later ones are kept as its wordings",
     "lessons have more than one text; the later ones are kept as their wordings"},
    {"forgotten", "lesson was left out because it was forgotten here",
     "lessons were left out because they were forgotten here"},
    {"orphans", "lesson has not arrived; the facts about it are kept until it does",
     "lessons have not arrived; the facts about them are kept until they do"},
    {"unknown", "fact is of a later format; it is kept and passed on. Upgrade reflect to use it",
     "facts are of a later format; they are kept and passed on. Upgrade reflect to use them"},
};

static bool add_count(struct buffer *out, const struct json *counts, const struct phrase *phrase,
                      const char *before) {
    int count = json_int(json_member(counts, phrase->count), 0);
    if (count) {
        buffer_printf(out, "%s%d %s", before, count, count == 1 ? phrase->one : phrase->many);
    }
    return count;
}

void counts_describe(struct command_context *command, const struct json *counts, const char *verb,
                     const char *nothing) {
    struct buffer text = {0};
    buffer_add_text(&text, verb);
    bool has_news = false;
    for (size_t i = 0; i < COUNT_OF(additions); i++) {
        has_news |= add_count(&text, counts, &additions[i], has_news ? ", " : " ");
    }
    if (!has_news) {
        buffer_truncate(&text, 0);
    }
    buffer_add_text(&text, has_news ? "." : nothing);
    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        if (add_count(&text, counts, &remarks[i], "\n")) {
            buffer_add_char(&text, '.');
        }
    }
    screen_paragraph(&command->screen, STYLE_PLAIN, arena_take(&command->variables.arena, &text));
}
