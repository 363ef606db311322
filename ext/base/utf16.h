/* The one decoder of UTF-16, which Windows PowerShell and Notepad write. Only a byte order mark
 * says that text is UTF-16. */
#pragma once

#include "base/buffer.h"

#include <iconv.h>

/* For text that comes in pieces. Starts as {0}. */
struct decoder {
    enum { DECODER_UNDECIDED, DECODER_UTF8, DECODER_UTF16 } state;
    iconv_t converter;
    struct buffer waiting; /* the first byte, or the start of a character */
    struct buffer decoded;
};

/* The next piece as UTF-8, valid until the next call. UTF-8 passes unchanged, with its own mark.
 * Damaged UTF-16 becomes a byte that is not UTF-8, for the reader to report with its line. */
struct span decoder_feed(struct decoder *decoder, struct span bytes, bool is_last);

/* Whether memory ran out, or the system has no converter. */
static inline bool decoder_failed(const struct decoder *decoder) {
    return decoder->waiting.failed || decoder->decoded.failed;
}

void decoder_free(struct decoder *decoder);
