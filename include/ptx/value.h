/* Values: the operands that a builder takes. None of these calls emits code. */
#ifndef PTX_VALUE_H
#define PTX_VALUE_H

#include <ptx/model.h>

PTX_BEGIN_DECLS

typedef struct ptx_builder ptx_builder;

/* Sixteen opaque bytes to copy freely, with nothing to free. One that a builder made serves only
 * that builder, any number of times. All zeros is no value, which is also what a failed call gives.
 */
typedef struct ptx_value {
    uint64_t opaque_bits;
    uint64_t opaque_handle;
} ptx_value;

/* ---- Values that need no builder ---- */

PTX_API ptx_value ptx_no_value(void);
PTX_API ptx_value ptx_sink(void); /* _ */

/* Literals. One takes the type of the place where it goes, as in C, but a float never becomes an
 * integer unasked. A float is written as its exact bits. */
PTX_API ptx_value ptx_int(int64_t value);
PTX_API ptx_value ptx_uint(uint64_t value);
PTX_API ptx_value ptx_float(float value);
PTX_API ptx_value ptx_double(double value);

/* (type)literal, as ptx_emit_convert would give it, for any type of up to 64 bits. A packed type
 * such as PTX_F16X2 gets it in each lane. For a bit type it is the literal's bits, which then pass
 * for any type of that width: ptx_constant(PTX_B16, ptx_int(0x3C00)) is 1 as an .f16. Where PTX
 * takes no literal of the type, as in add.f16, the builder first moves it to a register. */
PTX_API ptx_value ptx_constant(ptx_modifier type, ptx_value literal);

/* An INTEGER, FLOAT32 or FLOAT64 from its bits, or a KEYWORD or TARGET from its enum value. */
PTX_API ptx_value ptx_literal(ptx_operand_kind kind, uint64_t bits);

/* !p, or p again for !p. */
PTX_API ptx_value ptx_not(ptx_value predicate);

/* The value with these ptx_operand_flag bits in place of its own. */
PTX_API ptx_value ptx_flagged(ptx_value value, unsigned flags);

/* ---- Names and addresses ---- */

/* What a name means at module scope. An error if it is not declared. */
PTX_API ptx_value ptx_named(ptx_builder *b, const char *name);

/* %laneid, or with a selector %tid.x. */
PTX_API ptx_value ptx_special(ptx_builder *b, ptx_special_register special, ptx_selector selector);

/* For debug directives: a section such as ".debug_info", or a name that the module leaves open. */
PTX_API ptx_value ptx_debug_name(ptx_builder *b, const char *name);

/* %r7, of a variable declared as %r<9>. */
PTX_API ptx_value ptx_indexed(ptx_builder *b, ptx_value range, uint32_t index);

/* v.x  a.b0 */
PTX_API ptx_value ptx_part(ptx_builder *b, ptx_value name, ptx_selector selector);

/* [base+offset]. The base is a name, an address or an integer. */
PTX_API ptx_value ptx_at(ptx_builder *b, ptx_value base, int64_t offset);

/* name+offset, and in an initializer generic(name)+offset. */
PTX_API ptx_value ptx_plus(ptx_builder *b, ptx_value name, int64_t offset);
PTX_API ptx_value ptx_generic(ptx_builder *b, ptx_value name, int64_t offset);

/* ---- Compound values ---- */

/* {a, b} and d|p */
PTX_API ptx_value ptx_vector(ptx_builder *b, const ptx_value *items, size_t count);
PTX_API ptx_value ptx_pair(ptx_builder *b, ptx_value first, ptx_value second);

/* Any kind of operand that has items, such as PTX_OPERAND_TUPLE. */
PTX_API ptx_value ptx_compound(ptx_builder *b, ptx_operand_kind kind, const ptx_value *items,
                               size_t count);

/* The initializer {1, 2, 3}, from a C array of `count` items of a type 8 to 64 bits wide. Each
 * is converted to the type of the variable that it initializes. */
PTX_API ptx_value ptx_packed(ptx_builder *b, ptx_modifier type, const void *items, size_t count);

/* "text", for a directive. PTX strings hold only ASCII, and no quote. */
PTX_API ptx_value ptx_string(ptx_builder *b, const char *text);

/* ---- Queries ---- */

/* The declared type of the register or variable that a value names. */
PTX_API ptx_modifier ptx_value_type(const ptx_builder *b, ptx_value value);

/* The symbol that it names. One that is fresh has its name and statement after the finish. */
PTX_API const ptx_symbol *ptx_value_symbol(const ptx_builder *b, ptx_value value);

PTX_END_DECLS
#endif
