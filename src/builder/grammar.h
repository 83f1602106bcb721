/* What PTX has a way to write. The validator leaves these rules to the reader's grammar, so built
 * code must be held to them here. */
#ifndef PTXI_BUILDER_GRAMMAR_H
#define PTXI_BUILDER_GRAMMAR_H

#include "model/module.h"

/* Where a statement stands. */
typedef enum ptxi_home {
    PTXI_HOME_MODULE = 1 << 0,
    PTXI_HOME_BODY = 1 << 1,
    PTXI_HOME_SECTION = 1 << 2,
    PTXI_HOME_ENTRY = 1 << 3, /* The heading of an entry. */
    PTXI_HOME_CALLEE = 1 << 4 /* That of a func or a .callprototype. */
} ptxi_home;

/* The ptx_operand_flag bits that an operand stores. PTX_FLAG_PLUS_ZERO is in its detail. */
static inline unsigned ptxi_written_flags(const ptx_operand *operand) {
    return operand->flags & ~(unsigned)PTXI_FLAG_DETAIL;
}

bool ptxi_is_selector(ptx_selector selector);
bool ptxi_fits_instruction(const ptx_statement *instruction, size_t index);
bool ptxi_fits_initializer(const ptx_operand *operand);

/* NULL if the operands fit, or else what the directive takes, in words. */
const char *ptxi_directive_misfit(const ptx_statement *directive);

/* The ptxi_home bits of a directive. */
unsigned ptxi_directive_homes(ptx_directive directive);

/* Whether all the operands of a statement fit, its guard and its initializer included. */
bool ptxi_is_writable(const ptx_statement *statement);

#endif
