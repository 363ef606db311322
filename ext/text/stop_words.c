#include "text/words.h"

/* Words such as all, not, before and same are left out: in programming they carry meaning. */
static const char stop_words[] =
    " a about actually again also am an and anything are as at be because been being but by can"
    " could currently did do does doing fix for from give given had has have having he hello "
    "her here hi him his how i if implement in into is it its just kind know let make many may "
    "maybe me might much must my need of okay on or our own please really shall she should so "
    "some something such tell than thank thanks that the their them then there these they thing"
    " things think this those through to too us very want was way we were what when where "
    "whether which while who whom why will with would you your ";

static const char everyday_words[] =
    " add added adding after all any before cannot change changes check code create creating "
    "error errors file files find fixing found get gets getting like name new no not one only "
    "out run running set show type up update use used uses using value work works write writing"
    " ";

bool is_everyday_word(struct span word) {
    return word_is_among(word, everyday_words);
}

bool is_stop_word(struct span word) {
    return word_is_among(word, stop_words);
}

bool word_is_among(struct span word, const char *list) {
    char spaced[LONGEST_WORD + 3] = " ";
    if (!word.size || word.size > LONGEST_WORD) {
        return false;
    }
    memcpy(spaced + 1, word.data, word.size);
    spaced[word.size + 1] = ' ';
    return strstr(list, spaced) != NULL;
}
