#include "glue.h"

#include <stdlib.h>
#include <string.h>

ptx_status ptxpy_emit(ptx_builder *b, const char *file, uint32_t line, const char *mnemonic,
                      const char *operands, size_t count) {
    ptx_value *values = calloc(count + 1, sizeof *values);
    if (!values)
        return PTX_ERROR_MEMORY;
    memcpy(values, operands, count * sizeof *values);
    ptx_emit_mnemonic(ptx_builder_locate(b, file, line), mnemonic, values, count);
    free(values);
    return ptx_builder_status(b);
}
