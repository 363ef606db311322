#include "config/utf16.h"

#include "base/utf8.h"

enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, SURROGATE_MASK = 0xfc00 };

static bool is_big_endian(struct span bytes) {
    return span_starts(bytes, "\xfe\xff") || (bytes.size >= 2 && !bytes.data[0] && bytes.data[1]);
}

bool utf16_is_likely(struct span bytes) {
    return is_big_endian(bytes) || span_starts(bytes, "\xff\xfe") ||
           (bytes.size >= 2 && bytes.data[0] && !bytes.data[1]);
}

/* Half a unit reads as a surrogate with no partner. */
static int32_t take_unit(struct span *bytes, bool is_big) {
    const unsigned char *pair = (const unsigned char *)bytes->data;
    int32_t unit = bytes->size < 2 ? HIGH_SURROGATES : pair[!is_big] << 8 | pair[is_big];
    *bytes = span_from(*bytes, 2);
    return unit;
}

void utf16_decode(struct buffer *out, struct span bytes) {
    bool is_big = is_big_endian(bytes);
    while (bytes.size) {
        int32_t unit = take_unit(&bytes, is_big);
        int32_t kind = unit & SURROGATE_MASK;
        int32_t low = kind == HIGH_SURROGATES ? take_unit(&bytes, is_big) : 0;
        if ((low & SURROGATE_MASK) == LOW_SURROGATES) {
            utf8_add(out, 0x10000 + ((unit - HIGH_SURROGATES) << 10) + (low - LOW_SURROGATES));
        } else if (kind == HIGH_SURROGATES || kind == LOW_SURROGATES) {
            buffer_add_text(out, "\xff");
        } else {
            utf8_add(out, unit);
        }
    }
}
