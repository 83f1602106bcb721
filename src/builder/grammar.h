/* What PTX has a way to write. The validator leaves these rules to the reader's grammar, so built
 * code must be held to them here. */
#ifndef PTXI_BUILDER_GRAMMAR_H
#define PTXI_BUILDER_GRAMMAR_H

#include "model/module.h"

/* The ptx_operand_flag bits that an operand stores. PTX_FLAG_PLUS_ZERO is in its detail. */
static inline unsigned ptxi_written_flags(const ptx_operand *operand) {
    return operand->flags & ~(unsigned)PTXI_FLAG_DETAIL;
}

bool ptxi_is_selector(ptx_selector selector);
bool ptxi_fits_instruction(const ptx_statement *instruction, size_t index);
bool ptxi_fits_initializer(const ptx_operand *operand);

/* Whether all the operands of a statement fit, its guard and its initializer included. */
bool ptxi_is_writable(const ptx_statement *statement);

#endif
