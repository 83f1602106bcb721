#include "execute/check/undefined.h"

static void *bits_at(const ptxi_call_frame *frame, ptxi_ref ref) {
    return frame->registers + frame->capacity + ref.at;
}

ptxi_undefined ptxi_get_undefined(const ptxi_call_frame *frame, ptxi_ref ref, unsigned lane) {
    if (!(ptxi_undefined_lanes(frame, ref) >> lane & 1))
        return (ptxi_undefined){0};
    const ptxi_definedness *own = ptxi_definedness_at(frame, ref.at);
    uint64_t bits = ref.bits == 1   ? 1
                    : ref.bits > 32 ? ((uint64_t *)bits_at(frame, ref))[lane]
                                    : ((uint32_t *)bits_at(frame, ref))[lane];
    return (ptxi_undefined){bits, own->origin, own->computed >> lane & 1};
}

void ptxi_make_defined(ptxi_call_frame *frame, ptxi_ref ref, ptxi_mask lanes) {
    if (!(ptxi_undefined_lanes(frame, ref) & lanes))
        return;
    ptxi_definedness *own = ptxi_definedness_at(frame, ref.at);
    own->lanes &= ~lanes;
    frame->undefined_count -= !own->lanes;
    if (!own->lanes)
        *own = (ptxi_definedness){0};
}

void ptxi_set_undefined(ptxi_call_frame *frame, ptxi_ref ref, unsigned lane, ptxi_undefined value) {
    uint64_t bits = ptxi_low_bits(value.bits, ref.bits);
    if (!bits) {
        ptxi_make_defined(frame, ref, 1U << lane);
        return;
    }
    ptxi_definedness *own = ptxi_definedness_at(frame, ref.at);
    frame->undefined_count += !own->lanes;
    own->lanes |= 1U << lane;
    own->computed = (own->computed & ~(1U << lane)) | (ptxi_mask)value.is_computed << lane;
    own->origin = value.origin;
    if (ref.bits > 32)
        ((uint64_t *)bits_at(frame, ref))[lane] = bits;
    else if (ref.bits > 1)
        ((uint32_t *)bits_at(frame, ref))[lane] = (uint32_t)bits;
}

static void make_undefined(ptxi_call_frame *frame, ptxi_ref ref, ptxi_mask lanes,
                           ptxi_provenance origin) {
    ptxi_undefined all = {UINT64_MAX, origin, origin.kind == PTXI_FROM_SHUFFLE};
    PTXI_EACH_LANE (lane, lanes)
        ptxi_set_undefined(frame, ref, lane, all);
}

void ptxi_make_undefined(ptxi_warp *w, ptxi_ref ref, ptxi_mask lanes, ptxi_provenance origin) {
    make_undefined(w->frame, ref, lanes, origin);
    w->is_observed = true;
}

uint32_t ptxi_undefined_bytes_of(const ptxi_call_frame *frame, const ptxi_ref *refs, size_t count,
                                 unsigned size, unsigned lane, ptxi_undefined *cause) {
    uint32_t bytes = 0;
    for (size_t i = 0; i < count && (i + 1) * size <= PTXI_WIDEST_ACCESS; i++) {
        ptxi_undefined value = ptxi_get_undefined(frame, refs[i], lane);
        for (unsigned byte = 0; value.bits && byte < size; byte++)
            if ((uint8_t)(value.bits >> byte % 8 * 8) == UINT8_MAX || refs[i].bits == 1) {
                bytes |= 1U << (i * size + byte);
                *cause = cause->is_computed ? *cause : value;
            }
    }
    return bytes;
}

void ptxi_set_undefined_bytes(ptxi_call_frame *frame, const ptxi_ref *refs, size_t count,
                              unsigned size, unsigned lane, uint32_t bytes, ptxi_undefined cause) {
    for (size_t i = 0; i < count; i++) {
        uint32_t own = i * size < PTXI_WIDEST_ACCESS ? bytes >> i * size : 0;
        own &= size > 8 ? own >> 8 : own;
        cause.bits = 0;
        for (unsigned byte = 0; byte < size && byte < 8; byte++)
            cause.bits |= (uint64_t)(own >> byte & 1) * UINT8_MAX << 8 * byte;
        ptxi_set_undefined(frame, refs[i], lane, cause);
    }
}

void ptxi_check_new_frame(ptxi_call_frame *frame) {
    const ptxi_routine *routine = frame->routine;
    if (frame->undefined_count)
        memset(ptxi_definedness_at(frame, 0), 0, frame->capacity);
    frame->undefined_count = 0;
    for (uint32_t i = 0; i < routine->unwritten_count; i++)
        make_undefined(frame, routine->unwritten[i].ref, frame->lanes,
                       (ptxi_provenance){routine->unwritten[i].site, PTXI_FROM_REGISTER, 0});
}

/* ---- Reports ---- */

static void note_unwritten_memory(ptxi_run_finding *finding, const ptxi_worker *worker,
                                  const ptxi_decoded *site) {
    const ptxi_worker_checks *checks = worker->checks;
    const ptx_symbol *symbol = NULL;
    ptxi_phrase *text = ptxi_add_note(finding, site->statement);
    ptxi_say(text, "this reads memory that nothing has written");
    if (checks->unwritten_reader.op && checks->unwritten_reader.op->decoded == site &&
        checks->unwritten_reader.w->frame)
        ptxi_say(text, ", such as %s",
                 ptxi_name_memory(checks->unwritten_reader, &checks->unwritten_window,
                                  checks->unwritten_offset, &symbol)
                     .text);
    ptxi_add_declaration_note(finding, symbol);
}

void ptxi_report_undefined(ptxi_actor by, ptxi_provenance origin, const char *use) {
    static const struct {
        ptxi_code code;
        const char *what, *note, *help;
    } kinds[] = {
        [PTXI_FROM_REGISTER] = {PTXI_CODE_UNINITIALIZED_REGISTER, "a value that comes from",
                                "it is declared here", "write it first, on every path"},
        [PTXI_FROM_MEMORY] = {PTXI_CODE_UNINITIALIZED_MEMORY, "a value from unwritten memory", NULL,
                              "write the memory first: it does not start as zeros"},
        [PTXI_FROM_GLOBAL_MEMORY] = {PTXI_CODE_UNINITIALIZED_MEMORY,
                                     "a value from unwritten memory", NULL,
                                     "fill the allocation first: it does not start as zeros"},
        [PTXI_FROM_SHUFFLE] = {PTXI_CODE_MEMBER_MASK,
                               "a value that was shuffled from a lane that took no part",
                               "it is shuffled here",
                               "read only from lanes that the mask names and that run the shuffle"},
        [PTXI_FROM_WGMMA] = {PTXI_CODE_ASYNC_WAIT, "an accumulator that has not been waited for",
                             "this may still be writing it",
                             "put wgmma.commit_group and wgmma.wait_group first"}};
    const ptxi_decoded *site = ptxi_site_at(by.w, origin.site);
    ptxi_run_finding *finding =
        ptxi_begin_finding(by, kinds[origin.kind].code, PTX_SEVERITY_ERROR, site);
    if (!finding)
        return;
    ptxi_say(&finding->message, "in %s, %s", ptxi_name_actor(by).text, kinds[origin.kind].what);
    if (origin.kind == PTXI_FROM_REGISTER)
        ptxi_say(&finding->message, " %s, which nothing has written,", (const char *)site->detail);
    ptxi_say(&finding->message, " %s", use);
    if (!kinds[origin.kind].note)
        note_unwritten_memory(finding, by.w->worker, site);
    else if (site->statement)
        ptxi_say(ptxi_add_note(finding, site->statement), "%s", kinds[origin.kind].note);
    ptxi_add_call_stack(finding, by.w->frame);
    ptxi_say(&finding->help, "%s", kinds[origin.kind].help);
}

/* Each is reported once, and then counts as defined. */
static void require_defined(ptxi_warp *w, const ptxi_op *op, ptxi_ref ref, ptxi_mask lanes,
                            const char *use) {
    lanes &= ptxi_undefined_lanes(w->frame, ref);
    if (!lanes)
        return;
    ptxi_report_undefined((ptxi_actor){w, op, ptxi_first_lane(lanes)},
                          ptxi_definedness_at(w->frame, ref.at)->origin, use);
    ptxi_make_defined(w->frame, ref, lanes);
}

/* ---- The results of wgmma ---- */

ptxi_mask ptxi_wholly_undefined_lanes(const ptxi_call_frame *frame, const ptxi_arg *arg) {
    ptxi_mask lanes = PTXI_ALL_LANES;
    for (size_t i = 0; lanes && i < arg->count; i++)
        lanes &= ptxi_undefined_lanes(frame, arg->refs[i]);
    return lanes;
}

void ptxi_hold_accumulators(ptxi_warp *w, const ptxi_op *op) {
    const ptxi_arg *d = op->decoded->args;
    ptxi_actor by = {w, op, ptxi_first_lane(w->alive)};
    ptxi_provenance own = {op->decoded->site, PTXI_FROM_WGMMA, ptxi_open_group(w, PTXI_WGMMAS)};
    if (ptxi_wholly_undefined_lanes(w->frame, d) == PTXI_ALL_LANES &&
        ptxi_named_value(w, op, "scale_d", by.lane, 1) &&
        ptxi_definedness_at(w->frame, d->refs->at)->origin.kind != PTXI_FROM_WGMMA)
        require_defined(w, op, *d->refs, PTXI_ALL_LANES, "is what a product is added to");
    for (size_t i = 0; i < d->count; i++)
        if (ptxi_undefined_lanes(w->frame, d->refs[i]) == w->alive)
            ptxi_definedness_at(w->frame, d->refs[i].at)->origin = own;
        else
            ptxi_make_undefined(w, d->refs[i], w->alive, own);
}

/* Compilers move accumulators between registers, so any register may hold one. */
void ptxi_settle_accumulators(ptxi_warp *w, uint32_t committed, uint32_t spared) {
    for (ptxi_call_frame *frame = w->groups->frame; frame; frame = frame->caller)
        for (uint32_t at = 0; frame->undefined_count && at < frame->capacity;
             at += PTXI_NARROW_BYTES) {
            const ptxi_definedness *own = ptxi_definedness_at(frame, at);
            if (own->lanes && own->origin.kind == PTXI_FROM_WGMMA &&
                committed - own->origin.group > spared)
                ptxi_make_defined(frame, (ptxi_ref){.at = at}, PTXI_ALL_LANES);
        }
}

/* ---- One operation ---- */

static bool is_source(const ptxi_arg *arg) {
    return arg->is_address || !(arg->access & PTX_ACCESS_WRITE);
}

/* The lanes in which a source is undefined. Only a move may read an accumulator that is in use. */
static ptxi_mask undefined_sources(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_decoded *decoded = op->decoded;
    ptxi_mask found = decoded->modes->effects & PTX_EFFECT_READS_CARRY
                          ? ptxi_definedness_at(w->frame, PTXI_CARRY_AT)->lanes
                          : 0;
    for (size_t index = 0; index < decoded->arg_count; index++) {
        const ptxi_arg *arg = &decoded->args[index];
        for (size_t i = 0; is_source(arg) && i < arg->count; i++) {
            if (ptxi_undefined_lanes(w->frame, arg->refs[i]) & lanes &&
                decoded->semantics != &ptxi_runs_move &&
                ptxi_definedness_at(w->frame, arg->refs[i].at)->origin.kind == PTXI_FROM_WGMMA)
                require_defined(w, op, arg->refs[i], lanes, "is read");
            found |= ptxi_undefined_lanes(w->frame, arg->refs[i]);
        }
    }
    return found & lanes;
}

static void define_results(ptxi_call_frame *frame, const ptxi_decoded *decoded, ptxi_mask lanes) {
    if (decoded->modes->effects & PTX_EFFECT_WRITES_CARRY)
        ptxi_make_defined(frame, (ptxi_ref){.at = PTXI_CARRY_AT}, lanes);
    for (size_t index = 0; index < decoded->arg_count; index++)
        for (size_t i = 0; !is_source(&decoded->args[index]) && i < decoded->args[index].count; i++)
            ptxi_make_defined(frame, decoded->args[index].refs[i], lanes);
}

/* The operand that an instruction only moves to memory or multiplies, or NULL. */
static const ptxi_arg *data_of(const ptxi_op *op) {
    const ptxi_decoded *decoded = op->decoded;
    const ptxi_semantics *semantics = decoded->semantics;
    if (semantics == &ptxi_runs_store || semantics == &ptxi_runs_store_matrix ||
        semantics == &ptxi_runs_atomic)
        return decoded->args + (decoded->args->is_address ? 1 : 2);
    if (semantics == &ptxi_runs_move_fragment || semantics == &ptxi_runs_move_columns)
        return ptxi_arg_named(op, "r");
    return semantics == &ptxi_runs_async_store ? ptxi_arg_named(op, "b")
           : semantics == &ptxi_runs_wgmma     ? ptxi_arg_named(op, "a")
                                               : NULL;
}

/* A copy of no bytes may have any source, and ldmatrix looks at only some lanes. */
static void check_operands(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_decoded *decoded = op->decoded;
    const ptxi_arg *data = data_of(op);
    if (data && is_source(data))
        ptxi_prepare_store(w, op, data, lanes);
    if (decoded->semantics == &ptxi_runs_load_matrix ||
        decoded->semantics == &ptxi_runs_store_matrix)
        lanes &= ptxi_row_lanes(decoded);
    for (size_t index = 0; index < decoded->arg_count; index++) {
        const ptxi_arg *arg = &decoded->args[index];
        bool is_exempt = arg == data ||
                         (decoded->semantics == &ptxi_runs_async_copy && index == 1) ||
                         strcmp(arg->name, "cache_policy") == 0;
        for (size_t i = 0; is_source(arg) && !is_exempt && i < arg->count; i++)
            require_defined(w, op, arg->refs[i], lanes,
                            arg->is_address ? "decides an address"
                                            : "decides what this instruction does");
    }
}

static bool only_computes(const ptxi_semantics *semantics) {
    return semantics->scalar || semantics == &ptxi_runs_move || semantics == &ptxi_runs_sum ||
           semantics == &ptxi_runs_nothing || semantics == &ptxi_runs_test_space ||
           semantics == &ptxi_runs_transpose_matrix;
}

static void follow(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_semantics *semantics = op->decoded->semantics;
    ptxi_mask undefined = undefined_sources(w, op, lanes);
    if (undefined && (semantics->collective || semantics == &ptxi_runs_mma)) {
        if (semantics->collective)
            ptxi_follow_collective(w, op, lanes);
        else
            ptxi_follow_product(w, op);
        return;
    }
    if (undefined && semantics == &ptxi_runs_move)
        ptxi_follow_move(w, op, undefined);
    else if (undefined && (semantics->scalar || semantics == &ptxi_runs_sum))
        ptxi_follow_scalar(w, op, undefined);
    else if (undefined && !only_computes(semantics))
        check_operands(w, op, lanes);
    bool is_followed =
        semantics->scalar || semantics == &ptxi_runs_sum || semantics == &ptxi_runs_move;
    if (semantics != &ptxi_runs_wgmma)
        define_results(w->frame, op->decoded, is_followed ? lanes & ~undefined : lanes);
}

void ptxi_follow_undefined(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_decoded *decoded = op->decoded;
    w->checks->stored.lanes = 0;
    if (w->checks->loaded.lanes)
        ptxi_finish_load(w);
    w->is_observed = w->is_watched || w->frame->undefined_count;
    if (!w->frame->undefined_count)
        return;
    if (op->guard && !only_computes(decoded->semantics))
        require_defined(w, op, (ptxi_ref){.at = op->guard, .bits = 1}, w->active,
                        decoded->semantics == &ptxi_runs_branch ? "decides a branch"
                                                                : "decides whether this runs");
    /* An aligned instruction is run again, once the whole warp has come. */
    if (lanes && (lanes == w->alive || !(decoded->modes->effects & PTX_EFFECT_ALIGNED) ||
                  decoded->modes->effects & PTX_EFFECT_BLOCK_BARRIER))
        follow(w, op, lanes);
}
