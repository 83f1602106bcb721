/* Values from the inside. A literal carries its bits. Any other value is an index into its
 * builder's table and never a pointer, so a stray one cannot reach bad memory. */
#ifndef PTXI_BUILDER_VALUE_H
#define PTXI_BUILDER_VALUE_H

#include "builder/builder.h"
#include "builder/grammar.h"

#include <ptx/read.h>

/* The fields of a handle, from its low bit up: kind, flags, "has an offset", stamp, index. A
 * ptx_constant has its type for an index. */
enum {
    PTXI_VALUE_KIND = 31,
    PTXI_VALUE_FLAGS_AT = 5,
    PTXI_VALUE_FLAGS = 31,
    PTXI_VALUE_HAS_OFFSET = 1 << 10,
    PTXI_VALUE_STAMP_AT = 11,
    PTXI_VALUE_INDEX_AT = 32
};

#define PTXI_NO_VALUE ((ptx_value){0, 0})

static inline ptx_operand_kind ptxi_value_kind(ptx_value value) {
    return (ptx_operand_kind)(value.opaque_handle & PTXI_VALUE_KIND);
}

static inline unsigned ptxi_value_flags(ptx_value value) {
    return value.opaque_handle >> PTXI_VALUE_FLAGS_AT & PTXI_VALUE_FLAGS;
}

static inline bool ptxi_is_value(ptx_value value) {
    return value.opaque_handle != 0;
}

/* The value of an operand that nothing else uses. No value without memory. */
ptx_value ptxi_value_of(ptx_builder *b, ptx_operand operand, unsigned depth);

/* The value of a symbol of the module. No value for NULL. */
ptx_value ptxi_name_value(ptx_builder *b, ptx_symbol *symbol, uint32_t index);

/* The operand of a value that is a name with no flags or offset, or else NULL. */
static inline const ptx_operand *ptxi_bare_name(const ptx_builder *b, ptx_value value) {
    size_t index = value.opaque_handle >> PTXI_VALUE_INDEX_AT;
    if ((uint32_t)value.opaque_handle != (b->stamp | PTX_OPERAND_NAME) || index >= b->stored.count)
        return NULL;
    const ptx_operand *name = &b->stored.items[index].operand;
    return name->kind == PTX_OPERAND_NAME ? name : NULL;
}

/* Its symbol, or NULL. Neither reports anything. */
static inline ptx_symbol *ptxi_value_symbol(const ptx_builder *b, ptx_value value) {
    const ptx_operand *name = b ? ptxi_bare_name(b, value) : NULL;
    return name ? ptxi_symbol_of(name) : NULL;
}

/* The operand that a value stands for. `role` and `number` name it in an error: "operand", 2. */
bool ptxi_operand_of(ptx_builder *b, ptx_value value, const char *role, size_t number,
                     ptx_operand *operand);

/* Whether a symbol belongs to the module. If not, that is the error. */
bool ptxi_is_own_symbol(ptx_builder *b, const ptx_symbol *symbol);

/* The kind of literal that holds a value of a type. */
static inline ptx_operand_kind ptxi_literal_kind_for(ptx_modifier type) {
    return type == PTX_F32   ? PTX_OPERAND_FLOAT32
           : type == PTX_F64 ? PTX_OPERAND_FLOAT64
                             : PTX_OPERAND_INTEGER;
}

#endif
