#include "support/print/unicode.h"

#include "support/memory.h"

typedef struct range {
    uint32_t first;
    uint32_t last;
} range;

static const range controls[] = {{0, 0x1F},        {0x7F, 0x9F},     {0x61C, 0x61C},
                                 {0x200B, 0x200F}, {0x2028, 0x202E}, {0x2060, 0x2069},
                                 {0xFEFF, 0xFEFF}};

/* The main blocks only: a miss moves a caret by one cell. */
static const range combining[] = {
    {0x300, 0x36F}, {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF}, {0x20D0, 0x20FF}, {0xFE00, 0xFE0F}};
static const range wide[] = {{0x1100, 0x115F},   {0x2E80, 0xA4CF},  {0xAC00, 0xD7A3},
                             {0xF900, 0xFAFF},   {0xFF00, 0xFF60},  {0xFFE0, 0xFFE6},
                             {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD}};

static bool is_in(const range *ranges, size_t count, uint32_t code) {
    for (size_t i = 0; i < count && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

bool ptxi_is_control(uint32_t code) {
    return is_in(controls, PTXI_COUNT(controls), code);
}

unsigned ptxi_cells(uint32_t code) {
    if (is_in(combining, PTXI_COUNT(combining), code))
        return 0;
    return is_in(wide, PTXI_COUNT(wide), code) ? 2 : 1;
}

ptxi_character ptxi_decode(const char *text) {
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    ptxi_character single = {bytes[0], 1, bytes[0] < 0x80};
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return single;
    unsigned count = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & 0x7FU >> count;
    for (unsigned i = 1; i < count; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return single;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < least[count] || code > 0x10FFFF || is_surrogate)
        return single;
    return (ptxi_character){code, count, true};
}
