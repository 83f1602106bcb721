/* Choosing among the handlers of vector/. */
#include "execute/vector/vector.h"

extern const ptxi_vector_set ptxi_baseline_set, ptxi_avx2_set, ptxi_avx512_set;

const ptxi_vector_set *ptxi_vector_set_at(size_t index) {
#ifdef __x86_64__
    if (index == 1 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return &ptxi_avx2_set;
#ifndef _WIN32
    if (index == 2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw"))
        return &ptxi_avx512_set;
#endif
#endif
    return index ? NULL : &ptxi_baseline_set;
}

static bool covers(ptx_modifier listed, ptx_modifier type) {
    return listed == type ||
           (ptx_type_kind_of(listed) == PTX_TYPE_BITS && ptx_type_lanes(type) == 1 &&
            ptx_type_bits(listed) == ptx_type_bits(type));
}

static bool is_row_for(const ptxi_vector_row *row, const ptxi_modes *modes, size_t other_count) {
    for (size_t i = 0; i < 2; i++)
        if (!covers(row->types[i], modes->types[i]) ||
            (row->others[i] && !ptxi_has(modes, row->others[i])))
            return false;
    return other_count == (size_t)(row->others[0] != 0) + (row->others[1] != 0);
}

const ptxi_vector_row *ptxi_find_vector_row(const ptxi_vector_set *set, const ptxi_modes *modes,
                                            ptx_mnemonic words) {
    size_t other_count = 0;
    for (size_t i = 0; i < words.modifier_count; i++)
        other_count += !ptx_type_bits(words.modifiers[i]) && words.modifiers[i] != PTX_RN &&
                       words.modifiers[i] != PTX_SYNC;
    for (int table = 0; table < 2; table++)
        for (const ptxi_vector_row *row = table ? set->floats : set->integers; row->opcode; row++)
            if (row->opcode == modes->opcode && is_row_for(row, modes, other_count))
                return row;
    return NULL;
}

/* Whether a handler can take the operand's lanes as they lie. */
static bool is_plain(const ptxi_arg *arg) {
    unsigned bits = ptx_type_bits(arg->type);
    ptxi_ref ref = *arg->refs;
    bool is_narrowed =
        !(arg->access & PTX_ACCESS_WRITE) && bits >= 8 && ref.bits > bits && ref.bits <= 32;
    return arg->count == 1 && *arg->name != '|' && !ref.flags && (ref.bits == bits || is_narrowed);
}

ptxi_handler *ptxi_choose_vector(const ptxi_vector_set *set, const ptxi_vector_row *row,
                                 const ptxi_decoded *decoded) {
    const ptxi_semantics *semantics = decoded->semantics;
    if (semantics == &ptxi_runs_load)
        return set->choose_load(decoded);
    if (semantics == &ptxi_runs_store || semantics == &ptxi_runs_atomic)
        return set->choose_store(decoded);
    if (!semantics->scalar)
        return set->choose_move(decoded);
    for (size_t i = 0; row && i < decoded->arg_count; i++)
        if (!is_plain(&decoded->args[i]))
            return NULL;
    bool has_third_extreme = semantics == &ptxi_runs_float_extreme && decoded->arg_count > 3;
    return row && !has_third_extreme ? row->handler : NULL;
}
