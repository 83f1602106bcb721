/* The {byte, thread} pairs that say where a block-scaled mma finds its scale factors. */
#include "validate/validator.h"

/* A 32-bit register holds groups of 1, 2 or 4 factors, and the byte is where a group begins. */
static unsigned factors_in_group(ptx_mnemonic words) {
    if (ptxi_mnemonic_has(words, PTX_KIND_MXF8F6F4))
        return 1;
    return ptxi_mnemonic_has(words, PTX_SCALE_VEC_4X) ? 4 : 2;
}

/* Registers pass, since their values are not known yet. */
static void check_part(ptxi_validator *v, const ptx_operand *part, const char *name, unsigned limit,
                       unsigned step) {
    if (part->kind != PTX_OPERAND_INTEGER)
        return;
    uint64_t value = ptxi_bits_of(part);
    if (value < limit && value % step == 0)
        return;
    const char *legal = step == 4 ? "0" : step == 2 ? "0 or 2" : limit == 2 ? "0 or 1" : "0 to 3";
    ptxi_error(&v->report, ptxi_operand_span(v->report.statement, part), PTXI_CODE_OPERAND_VALUE,
               "the %s of this scale selector must be %s", name, legal);
}

static void check_selector(ptxi_validator *v, const ptx_operand *selector, unsigned threads) {
    if (selector->kind != PTX_OPERAND_VECTOR)
        return;
    unsigned group = factors_in_group(v->report.statement->mnemonic->words);
    check_part(v, &selector->items[0], "byte", 4, group);
    check_part(v, &selector->items[1], "thread", threads, 1);
}

void ptxi_check_scale_selectors(ptxi_validator *v, const ptxi_signature *signature) {
    /* The operands end with scale_a, select_a, scale_b, select_b. */
    const ptx_operand *end = ptxi_operands(v->report.statement) + signature->count;
    check_selector(v, end - 3, 2);
    check_selector(v, end - 1, 4);
}
