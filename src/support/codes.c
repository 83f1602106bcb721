#include "support/codes.h"

#include <ptx/diagnostic.h>

#include <string.h>

static const struct {
    const char *spelling;
    const char *explanation;
} codes[] = {
#define CODE(name, spelling, explanation) {spelling, explanation},
#include "support/codes/all.def"
#undef CODE
};

const char *ptx_code_at(size_t index) {
    return index < PTXI_CODE_COUNT ? codes[index].spelling : NULL;
}

const char *ptx_code_explanation(const char *code) {
    for (size_t i = 0; code && i < PTXI_CODE_COUNT; i++)
        if (strcmp(codes[i].spelling, code) == 0)
            return codes[i].explanation;
    return NULL;
}
