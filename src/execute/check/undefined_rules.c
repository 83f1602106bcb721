/* Which bits of a result are undefined. For most instructions the rule is the instruction itself:
 * it is run again with the undefined bits of its sources flipped, to see what changes. Where a rule
 * is not exact, it errs toward "defined". */
#include "execute/check/undefined.h"
#include "execute/ops/exchange.h"
#include "execute/ops/scalar.h"

static uint64_t result_with(ptxi_scalar s, const ptxi_semantics *semantics, const uint64_t *flips,
                            unsigned chosen) {
    for (unsigned i = 0; i < s.count; i++)
        s.in[i] ^= chosen >> i & 1 ? flips[i] : 0;
    return semantics->scalar(&s);
}

/* Flips each source alone, and then all, so that neither xor nor and hides anything. */
static uint64_t changed_bits(const ptxi_scalar *s, const ptxi_semantics *semantics,
                             const uint64_t *flips) {
    uint64_t actual = result_with(*s, semantics, flips, 0);
    uint64_t changed = actual ^ result_with(*s, semantics, flips, UINT32_MAX);
    for (unsigned i = 0; i < s->count; i++)
        changed |= flips[i] ? actual ^ result_with(*s, semantics, flips, 1U << i) : 0;
    return changed;
}

static bool only_moves_bits(const ptxi_decoded *decoded) {
    static const ptxi_semantics *const movers[] = {
        &ptxi_runs_logic,        &ptxi_runs_truth_table,   &ptxi_runs_shift,
        &ptxi_runs_funnel_shift, &ptxi_runs_reverse_bits,  &ptxi_runs_extract_field,
        &ptxi_runs_insert_field, &ptxi_runs_extend_bits,   &ptxi_runs_permute,
        &ptxi_runs_select,       &ptxi_runs_select_by_sign};
    const ptx_modifier *types = decoded->modes->types;
    for (size_t i = 0; i < PTXI_COUNT(movers); i++)
        if (decoded->semantics == movers[i])
            return true;
    return decoded->semantics == &ptxi_runs_convert &&
           ptx_type_kind_of(types[0]) == PTX_TYPE_INTEGER &&
           ptx_type_kind_of(types[1]) == PTX_TYPE_INTEGER;
}

static uint64_t whole_elements(uint64_t bits, ptx_modifier type) {
    unsigned width = ptx_type_bits(type) / ptx_type_lanes(type);
    uint64_t whole = 0;
    for (unsigned i = 0; i < ptx_type_lanes(type); i++)
        whole |= ptxi_element(bits, width, i) ? ptxi_low_bits(UINT64_MAX, width) << i * width : 0;
    return whole;
}

/* `is_any_whole` says that every bit of some source is undefined. */
static uint64_t undefined_result(const ptxi_decoded *decoded, const ptxi_scalar *s,
                                 const uint64_t *flips, bool is_any_whole) {
    const ptxi_semantics *semantics = decoded->semantics;
    ptx_modifier type = decoded->args->type;
    if (!semantics->scalar)
        return UINT64_MAX;
    uint64_t changed = ptxi_low_bits(changed_bits(s, semantics, flips), decoded->args->refs->bits);
    if (only_moves_bits(decoded))
        return changed;
    if (ptx_type_lanes(type) > 1)
        return whole_elements(changed, type);
    if (semantics == &ptxi_runs_add || semantics == &ptxi_runs_subtract ||
        semantics == &ptxi_runs_multiply_low)
        return changed | -changed;
    return changed || is_any_whole ? UINT64_MAX : 0;
}

static void follow_lane(ptxi_warp *w, const ptxi_decoded *decoded,
                        const ptxi_source_operand *sources, ptxi_scalar *s, unsigned lane) {
    const ptxi_ref carry = {.at = PTXI_CARRY_AT, .bits = 1};
    ptxi_undefined result = s->modes->effects & PTX_EFFECT_READS_CARRY
                                ? ptxi_get_undefined(w->frame, carry, lane)
                                : (ptxi_undefined){0};
    bool has_undefined_carry = result.bits;
    bool is_any_whole = false;
    uint64_t flips[PTXI_MOST_SOURCES];
    for (unsigned i = 0; i < s->count; i++) {
        ptxi_undefined source = ptxi_get_undefined(w->frame, sources[i].ref, lane);
        unsigned bits =
            sources[i].bits < sources[i].ref.bits ? sources[i].bits : sources[i].ref.bits;
        s->in[i] = (uint64_t)ptxi_extend(ptxi_get(w, sources[i].ref, lane), sources[i].bits,
                                         sources[i].is_signed);
        flips[i] = (uint64_t)ptxi_extend(source.bits, sources[i].bits, sources[i].is_signed);
        is_any_whole |= !ptxi_low_bits(~source.bits, bits);
        result = flips[i] && !result.is_computed ? source : result;
    }
    result.bits =
        has_undefined_carry ? UINT64_MAX : undefined_result(decoded, s, flips, is_any_whole);
    result.is_computed |= !only_moves_bits(decoded);
    ptxi_set_undefined(w->frame, *decoded->args->refs, lane, result);
    result.bits = result.bits != 0;
    if (decoded->arg_count > 1 && *decoded->args[1].name == '|')
        ptxi_set_undefined(w->frame, *decoded->args[1].refs, lane, result);
    if (s->modes->effects & PTX_EFFECT_WRITES_CARRY)
        ptxi_set_undefined(w->frame, carry, lane, result);
}

void ptxi_follow_scalar(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_decoded *decoded = op->decoded;
    ptxi_source_operand sources[PTXI_MOST_SOURCES];
    ptxi_scalar s = {.modes = decoded->modes,
                     .args = decoded->args,
                     .count = ptxi_list_sources(decoded, sources)};
    PTXI_EACH_LANE (lane, lanes)
        follow_lane(w, decoded, sources, &s, lane);
}

void ptxi_follow_move(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_arg *to = &op->decoded->args[0];
    const ptxi_arg *from = &op->decoded->args[1];
    PTXI_EACH_LANE (lane, lanes) {
        ptxi_undefined cause = {0};
        if (to->count == 1 && from->count == 1) {
            ptxi_set_undefined(w->frame, *to->refs, lane,
                               ptxi_get_undefined(w->frame, *from->refs, lane));
            continue;
        }
        uint32_t bytes = ptxi_undefined_bytes_of(w->frame, from->refs, from->count,
                                                 (ptx_type_bits(from->type) + 7) / 8, lane, &cause);
        ptxi_set_undefined_bytes(w->frame, to->refs, to->count, (ptx_type_bits(to->type) + 7) / 8,
                                 lane, bytes, cause);
    }
}

static ptxi_undefined computed_from(const ptxi_call_frame *frame, ptxi_ref source, uint64_t bits) {
    return (ptxi_undefined){bits, ptxi_definedness_at(frame, source.at)->origin, true};
}

void ptxi_follow_collective(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_decoded *decoded = op->decoded;
    const ptxi_arg *value = decoded->args;
    ptxi_undefined results[PTXI_LANES];
    if (!(value->access & PTX_ACCESS_WRITE))
        return;
    while (value->access & PTX_ACCESS_WRITE)
        value++;
    ptxi_mask undefined = ptxi_undefined_lanes(w->frame, *value->refs) & lanes;
    PTXI_EACH_LANE (lane, lanes) {
        int source = 0;
        if (decoded->semantics == &ptxi_runs_shuffle) {
            ptxi_shuffle_source(ptxi_shuffle_mode(decoded->modes), (int)lane,
                                (uint32_t)ptxi_arg_value(w, value + 1, lane),
                                (uint32_t)ptxi_arg_value(w, value + 2, lane), &source);
            results[lane] = lanes >> source & 1
                                ? ptxi_get_undefined(w->frame, *value->refs, (unsigned)source)
                                : (ptxi_undefined){0};
        } else {
            uint64_t bits = ptxi_has(decoded->modes, PTX_BALLOT) ? undefined
                            : undefined == lanes                 ? UINT64_MAX
                                                                 : 0;
            results[lane] =
                bits ? computed_from(w->frame, *value->refs, bits) : (ptxi_undefined){0};
        }
    }
    PTXI_EACH_LANE (lane, lanes)
        ptxi_set_undefined(w->frame, *decoded->args->refs, lane, results[lane]);
    if (value == decoded->args + 2)
        ptxi_make_defined(w->frame, *decoded->args[1].refs, lanes);
}

/* An undefined row of a factor spoils only its own results, which padded tiles throw away. So only
 * a factor that is undefined throughout counts. */
void ptxi_follow_product(ptxi_warp *w, const ptxi_op *op) {
    const ptxi_arg *d = op->decoded->args;
    const ptxi_arg *c = d + 3;
    ptxi_undefined spoiled = {0};
    for (const ptxi_arg *factor = d + 1; factor < c; factor++)
        if (ptxi_wholly_undefined_lanes(w->frame, factor) == PTXI_ALL_LANES)
            spoiled = computed_from(w->frame, *factor->refs, UINT64_MAX);
    for (size_t i = 0; i < d->count; i++)
        PTXI_EACH_LANE (lane, w->alive) {
            ptxi_undefined own = spoiled.bits || c->count != d->count
                                     ? spoiled
                                     : ptxi_get_undefined(w->frame, c->refs[i], lane);
            own.is_computed = true;
            ptxi_set_undefined(w->frame, d->refs[i], lane, own);
        }
}
