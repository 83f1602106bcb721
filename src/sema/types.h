/* What passes ask about types. Every answer follows from a type's kind, width and lanes, which the
 * ISA description gives. */
#ifndef PTXI_SEMA_TYPES_H
#define PTXI_SEMA_TYPES_H

#include "model/symbol.h"

static inline bool ptxi_is_opaque(ptx_modifier type) {
    return ptxi_type_bit(type) & PTXI_HOLDS_OPAQUE;
}

/* Whether a .reg variable can have it: PTX_F16 can, and PTX_BF16 cannot. */
static inline bool ptxi_is_register_type(ptx_modifier type) {
    return ptxi_type_bit(type) & ~PTXI_HOLDS_OPAQUE;
}

/* The kind of an unpacked type, and PTX_TYPE_NONE for a packed one. */
static inline ptx_type_kind ptxi_scalar_kind(ptx_modifier type) {
    return ptx_type_lanes(type) == 1 ? ptx_type_kind_of(type) : PTX_TYPE_NONE;
}

/* Whether a float literal is not its own value in a place of this type. ptxas pads the bits of a 0f
 * literal with zeros, and does not convert it. */
static inline bool ptxi_loses_value(ptx_operand_kind kind, uint64_t bits, ptx_modifier type) {
    return kind == PTX_OPERAND_FLOAT32 && type == PTX_F64 && bits;
}

/* The untyped type of a width, from PTX_B8 to PTX_B128, or 0. */
ptx_modifier ptxi_bit_type(unsigned bits);

/* How integer arithmetic reads a register type: an integer type as itself, and PTX_B8 to PTX_B64 as
 * the unsigned type of that width. 0 for any other. */
ptx_modifier ptxi_as_integer(ptx_modifier type);

/* The type of a register that holds a value of this type, or 0 if none can. */
ptx_modifier ptxi_storage_type(ptx_modifier type);

/* The type with which ld, st and mov move such a value, or 0. They lack .f16 and .f16x2. */
ptx_modifier ptxi_memory_type(ptx_modifier type);

/* The type of the register that a symbol is, special ones included, and 0 for any other symbol. For
 * a vector register it is that of the elements. Sets *length to the vector's, or to 0. */
ptx_modifier ptxi_register_type(const ptx_symbol *symbol, unsigned *length);

/* Likewise for an operand that is a name, after any .x to .w has picked an element. */
ptx_modifier ptxi_name_type(const ptx_operand *name, unsigned *length);

/* Whether a name is that of a vector register with .x to .w. */
bool ptxi_picks_element(const ptx_operand *name);

#endif
