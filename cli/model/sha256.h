/* SHA-256, as in FIPS 180-4. */
#pragma once

#include "base/span.h"

enum { SHA256_TEXT_SIZE = 65 };

/* Writes the digest in lower-case hexadecimal. */
void sha256_text(struct span bytes, char text[SHA256_TEXT_SIZE]);
