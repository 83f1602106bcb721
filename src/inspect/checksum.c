#include "model/module.h"

#include <ptx/inspect.h>
#include <ptx/render.h>

#include <inttypes.h>

typedef struct hash {
    uint64_t high;
    uint64_t low;
} hash;

/* FNV's 128-bit prime is 2^88 + 0x13B. */
static bool absorb(void *context, const char *bytes, size_t length) {
    const uint64_t small = 0x13B;
    hash state = *(hash *)context;
    for (size_t i = 0; i < length; i++) {
        uint64_t low = state.low ^ (unsigned char)bytes[i];
        uint64_t carry = ((low >> 32) * small + ((low & UINT32_MAX) * small >> 32)) >> 32;
        state = (hash){state.high * small + carry + (low << 24), low * small};
    }
    *(hash *)context = state;
    return true;
}

ptx_status ptx_function_checksum(const ptx_module *module, const ptx_function *function,
                                 ptx_checksum *checksum) {
    if (!module || !function || !checksum)
        return PTX_ERROR_ARGUMENT;
    *checksum = (ptx_checksum){{0}};
    hash state = {0x6C62272E07BB0142U, 0x62B821756295C58DU};
    ptx_status status = ptx_render_statement(module, function->symbol->statement, PTX_STYLE_COMPACT,
                                             (ptx_writer){absorb, &state});
    if (status == PTX_OK)
        (void)snprintf(checksum->hex, sizeof checksum->hex, "%016" PRIx64 "%016" PRIx64, state.high,
                       state.low);
    return status;
}
