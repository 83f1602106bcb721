/* The range of createpolicy.fractional's fraction. The description has only integer ranges. */
#include "validate/validator.h"

void ptxi_check_fraction(ptxi_validator *v, const ptxi_signature *signature) {
    if (signature->count < 2)
        return;
    const ptx_operand *fraction = &ptxi_operands(v->report.statement)[1];
    if (!ptxi_is_literal(fraction))
        return;
    /* Positive floats are ordered as their bits are, and negative ones and NaNs come after them. */
    uint64_t one = fraction->kind == PTX_OPERAND_FLOAT32 ? 0x3F800000 : 0x3FF0000000000000;
    uint64_t bits = ptxi_bits_of(fraction);
    if (bits == 0 || bits > one)
        ptxi_error(&v->report, ptxi_operand_span(v->report.statement, fraction),
                   PTXI_CODE_OPERAND_VALUE, "the fraction must be above 0.0 and at most 1.0");
}
