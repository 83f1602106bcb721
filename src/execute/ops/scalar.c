#include "execute/ops/scalar.h"

#include <fenv.h>

static ptxi_source_operand source_of(const ptxi_arg *arg, size_t index) {
    unsigned bits = ptx_type_bits(arg->type);
    bool is_signed =
        ptx_type_kind_of(arg->type) == PTX_TYPE_INTEGER && ptx_type_is_signed(arg->type);
    return (ptxi_source_operand){arg->refs[index], bits ? bits : 64, is_signed};
}

unsigned ptxi_list_sources(const ptxi_decoded *decoded,
                           ptxi_source_operand sources[PTXI_MOST_SOURCES]) {
    unsigned count = 0;
    for (const ptxi_arg *arg = decoded->args; arg < decoded->args + decoded->arg_count; arg++)
        for (size_t i = 0;
             !(arg->access & PTX_ACCESS_WRITE) && i < arg->count && count < PTXI_MOST_SOURCES; i++)
            sources[count++] = source_of(arg, i);
    return count;
}

int ptxi_host_rounding(ptx_modifier mode) {
    return mode == PTX_RZ   ? FE_TOWARDZERO
           : mode == PTX_RM ? FE_DOWNWARD
           : mode == PTX_RP ? FE_UPWARD
                            : FE_TONEAREST;
}

const ptxi_op *ptxi_run_scalar(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask) {
    const ptxi_decoded *decoded = op->decoded;
    ptxi_source_operand sources[PTXI_MOST_SOURCES] = {0};
    ptxi_source_operand result = source_of(decoded->args, 0);
    const ptxi_arg *second =
        decoded->arg_count > 1 && *decoded->args[1].name == '|' ? &decoded->args[1] : NULL;
    const ptxi_ref carry = {.at = PTXI_CARRY_AT, .bits = 1};
    ptxi_scalar s = {.modes = decoded->modes,
                     .args = decoded->args,
                     .count = ptxi_list_sources(decoded, sources)};
    int rounding =
        s.modes->opcode == PTX_OP_CVT ? FE_TONEAREST : ptxi_host_rounding(s.modes->rounding);
    if (rounding != FE_TONEAREST)
        fesetround(rounding);
    PTXI_EACH_LANE (lane, mask) {
        for (unsigned i = 0; i < s.count; i++)
            s.in[i] = (uint64_t)ptxi_extend(ptxi_get(w, sources[i].ref, lane), sources[i].bits,
                                            sources[i].is_signed);
        s.carry = s.modes->effects & PTX_EFFECT_READS_CARRY && ptxi_get(w, carry, lane);
        uint64_t value =
            (uint64_t)ptxi_extend(decoded->semantics->scalar(&s), result.bits, result.is_signed);
        ptxi_set_bytes(w, result.ref, lane, &value, sizeof value, result.is_signed);
        if (second)
            ptxi_set(w, second->refs[0], lane, s.second);
        if (s.modes->effects & PTX_EFFECT_WRITES_CARRY)
            ptxi_set(w, carry, lane, s.carry);
    }
    if (rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    return op + 1;
}
