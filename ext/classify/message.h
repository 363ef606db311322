/* Takes an error's message apart, so that it reads the same wherever a tool put the code. */
#pragma once

#include "classify/classify.h"

struct message {
    struct span code;      /* as written: E0382, no-undef, -Wformat */
    struct span exception; /* the class, as written: KeyError, java.io.IOException */
    struct span text;      /* the rest, without location, severity, code or class */
    struct span thread;    /* the name of a Rust thread that panicked, which is the test's */
};

/* The parts point into the facts. Those that are missing are empty. */
struct message message_parse(const struct error_facts *facts);

/* The code without the marks of a compiler flag: "format" for -Wformat= and -Werror=format. */
struct span code_name(struct span code);

/* One character of a code as it compares: case, and dash or underscore, make no difference. */
static inline char code_fold(char c) {
    return (char)(c == '_' ? '-' : ascii_to_lower(c));
}

/* Whether the code is capitals and then digits, as TS2322 and F401 are. */
bool code_is_numbered(struct span code);

/* The class without its package. */
struct span exception_name(struct span exception);

/* Whether the class says no more than that something failed. */
bool exception_is_generic(struct span exception);
