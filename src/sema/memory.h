/* The memory that an instruction's operands address. */
#ifndef PTXI_SEMA_MEMORY_H
#define PTXI_SEMA_MEMORY_H

#include "model/statement.h"

/* What operand `index` addresses. Its kind is PTX_MEMORY_NONE if that is nothing. */
ptx_memory_operand ptxi_memory_of(const ptx_statement *instruction, const ptxi_signature *signature,
                                  size_t index);

/* The bytes of a mnemonic's first type, times the length of its vector: 16 for ld.v4.f32. */
uint32_t ptxi_data_bytes(ptx_mnemonic words);

#endif
