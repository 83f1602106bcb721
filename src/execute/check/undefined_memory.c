/* Undefined values on their way through memory, byte by byte. The gaps between variables are never
 * written, so an access to one is found here too. */
#include "execute/check/undefined.h"
#include "execute/matrix/fragment.h"

static bool is_in_variable(const ptxi_placement *placement, uint64_t offset) {
    const ptxi_placed *nearest = ptxi_nearest_placed(placement, offset);
    return nearest && offset - nearest->offset < nearest->bytes;
}

static bool is_in_local_variable(const ptxi_warp *w, unsigned lane, uint64_t address) {
    for (const ptxi_call_frame *frame = w->frame; frame; frame = frame->caller) {
        uint32_t base = ((const uint32_t *)(frame->registers + PTXI_STACK_BASE_AT))[lane];
        if (frame->routine->locals.end && address >= base)
            return address - base >= frame->routine->call_variables_at ||
                   is_in_variable(&frame->routine->locals, address - base);
    }
    return true;
}

static bool is_in_bounds(const ptxi_visit *v, uint64_t offset) {
    const ptxi_launch *launch = v->by.w->worker->launch;
    switch (v->window->space) {
    case PTXI_SHARED:
        if (offset < PTXI_SHARED_RESERVED)
            return launch->image->uses_reserved_shared;
        return offset >= launch->kernel->shared.end ||
               is_in_variable(&launch->kernel->shared, offset);
    case PTXI_LOCAL:
        return is_in_local_variable(v->by.w, v->by.lane, PTXI_LOCAL_START + offset);
    case PTXI_CONST:
        return is_in_variable(&launch->image->const_variables, offset);
    default:
        return true;
    }
}

bool ptxi_check_variable_bounds(const ptxi_visit *v) {
    if (is_in_bounds(v, v->offset) && is_in_bounds(v, v->offset + v->size - 1))
        return true;
    uint64_t at = 0;
    while (is_in_bounds(v, v->offset + at))
        at++;
    ptxi_actor by = {v->by.w, v->by.op, v->by.lane + (unsigned)at / v->lane_bytes};
    ptxi_run_finding *finding =
        v->task && v->task->is_landing
            ? NULL
            : ptxi_begin_finding(by, PTXI_CODE_OUT_OF_BOUNDS, PTX_SEVERITY_ERROR, NULL);
    if (!finding)
        return false;
    const ptx_symbol *symbol = NULL;
    ptxi_say(&finding->message, "in %s, %s %s %s", ptxi_name_actor(by).text,
             ptxi_mnemonic_of(by.op), ptxi_verb_of(v->access),
             ptxi_name_memory(by, v->window, v->offset + at, &symbol).text);
    ptxi_add_declaration_note(finding, symbol);
    ptxi_add_call_stack(finding, by.w->frame);
    ptxi_say(&finding->help, "compare the index with the length, or make the variable larger: on a "
                             "GPU this reaches its neighbour");
    return false;
}

static unsigned place_in_page(const ptxi_visit *v) {
    return ptxi_shadow_offset(v->window, v->by.lane, v->offset) % PTXI_PAGE_BYTES;
}

static void mark(ptxi_worker *worker, ptxi_page *page, unsigned at, unsigned size,
                 uint32_t unwritten) {
    bool is_uniform = !unwritten || size > PTXI_WIDEST_ACCESS;
    if (!(is_uniform ? ptxi_set_written(worker->allocator, page, at, size, !unwritten)
                     : ptxi_set_unwritten_bytes(worker->allocator, page, at, size, unwritten)))
        ptxi_exhausted(worker);
}

/* What is copied from unwritten global memory may go back there. */
static ptxi_provenance origin_of_read(const ptxi_visit *v) {
    const ptxi_warp *w = v->by.w;
    ptxi_provenance origin = {v->by.op->decoded->site, PTXI_FROM_MEMORY, 0};
    if (v->window->space == PTXI_GLOBAL ||
        (v->window->space == PTXI_SHARED && v->window->block->checks->holds_unwritten_global))
        origin.kind = PTXI_FROM_GLOBAL_MEMORY;
    bool is_passed =
        w->checks->stack_origin.kind == PTXI_FROM_GLOBAL_MEMORY || ptxi_op_has(v->by.op, PTX_PARAM);
    return v->window->space == PTXI_LOCAL && is_passed && w->checks->stack_origin.site
               ? w->checks->stack_origin
               : origin;
}

static void remember_read(const ptxi_visit *v, unsigned skipped) {
    ptxi_worker_checks *checks = v->by.w->worker->checks;
    if (checks->unwritten_reader.op == v->by.op && checks->unwritten_reader.w == v->by.w)
        return;
    checks->unwritten_reader = v->by;
    checks->unwritten_window = *v->window;
    checks->unwritten_offset = v->offset + skipped;
}

static void track_load(const ptxi_visit *v) {
    ptxi_warp_checks *checks = v->by.w->checks;
    for (unsigned at = 0, lane = v->by.lane; at < v->size; at += v->lane_bytes, lane++) {
        checks->loaded.bytes[lane] =
            ptxi_unwritten_bytes(v->page, place_in_page(v) + at, v->lane_bytes);
        if (!checks->loaded.bytes[lane])
            continue;
        remember_read(v, at);
        checks->loaded.lanes |= 1U << lane;
        checks->loaded.origin = origin_of_read(v);
        checks->loading = v->by.op;
        v->by.w->is_observed = true;
    }
}

static bool is_all_unwritten(const ptxi_visit *v) {
    for (unsigned at = 0, piece = 0; at < v->size; at += piece) {
        piece = ptxi_first_piece(0, v->size - at, PTXI_WIDEST_ACCESS);
        if (ptxi_unwritten_bytes(v->page, place_in_page(v) + at, piece) !=
            ptxi_low_bits(UINT32_MAX, piece))
            return false;
    }
    return true;
}

/* A struct's padding is copied along with the rest, so a mere copy counts only if it is nothing
 * else. */
static bool is_worth_reporting(const ptxi_undefined_bytes *stored, unsigned lane, unsigned size) {
    bool is_whole =
        size >= 4 &&
        !ptxi_low_bits(~stored->bytes[lane], size < PTXI_WIDEST_ACCESS ? size : PTXI_WIDEST_ACCESS);
    return stored->computed >> lane & 1 ||
           (is_whole && stored->origin.kind != PTXI_FROM_GLOBAL_MEMORY);
}

static void track_store(const ptxi_visit *v) {
    ptxi_warp *w = v->by.w;
    const ptxi_undefined_bytes *stored = &w->checks->stored;
    if (!stored->lanes || v->task) {
        mark(w->worker, v->page, place_in_page(v), v->size, 0);
        return;
    }
    if (v->window->space == PTXI_LOCAL)
        w->checks->stack_origin = stored->origin;
    if (v->window->space == PTXI_SHARED)
        v->window->block->checks->holds_unwritten_global |=
            stored->origin.kind == PTXI_FROM_GLOBAL_MEMORY;
    for (unsigned at = 0, lane = v->by.lane; at < v->size; at += v->lane_bytes, lane++) {
        uint32_t bytes = stored->lanes >> lane & 1 ? stored->bytes[lane] : 0;
        bool is_reported = bytes && v->window->space == PTXI_GLOBAL &&
                           is_worth_reporting(stored, lane, v->lane_bytes);
        if (is_reported)
            ptxi_report_undefined((ptxi_actor){w, v->by.op, lane}, stored->origin,
                                  "reaches global memory");
        mark(w->worker, v->page, place_in_page(v) + at, v->lane_bytes, is_reported ? 0 : bytes);
    }
}

/* In shared and tensor memory, a sum with unwritten bytes is as good as unwritten. */
static void track_update(const ptxi_visit *v) {
    bool is_unwritten = !ptxi_were_written(v->page, place_in_page(v), v->size);
    if (is_unwritten && v->window->space != PTXI_GLOBAL &&
        v->by.op->decoded->modes->operation != PTX_EXCH)
        return;
    if (is_unwritten && v->by.op->decoded->modes->operation != PTX_EXCH) {
        remember_read(v, 0);
        ptxi_report_undefined(v->by, origin_of_read(v), "is updated in global memory");
        v->by.w->checks->loaded.lanes = 0;
    }
    track_store(v);
}

/* A bulk copy is reported for what it reads, since what it writes counts as written. */
static void track_other_load(const ptxi_visit *v) {
    const ptxi_task *task = v->task;
    bool is_fragment = v->by.op->decoded->semantics == &ptxi_runs_move_fragment ||
                       v->by.op->decoded->semantics == &ptxi_runs_move_columns;
    if (!(is_fragment || (task && task->queue == PTXI_BULK_COPIES)) || !is_all_unwritten(v))
        return;
    remember_read(v, 0);
    if (is_fragment) {
        v->by.w->checks->unwritten_fragment_bytes += v->size;
        v->by.w->checks->loaded.origin = origin_of_read(v);
    } else if ((ptxi_provenance_kind)origin_of_read(v).kind == PTXI_FROM_MEMORY) {
        ptxi_report_undefined(v->by, origin_of_read(v), "reaches global memory");
    }
}

void ptxi_track_written(ptxi_visit *v) {
    const ptxi_semantics *semantics = v->by.op->decoded->semantics;
    if ((v->task && v->task->is_landing) || !ptxi_check_variable_bounds(v))
        return;
    bool has_result = semantics == &ptxi_runs_atomic && !v->by.op->decoded->args->is_address;
    if (semantics == &ptxi_runs_load || semantics == &ptxi_runs_load_matrix || has_result)
        track_load(v);
    else if (v->access == PTX_ACCESS_LOAD)
        track_other_load(v);
    if (v->access == PTX_ACCESS_STORE)
        track_store(v);
    else if (v->access & PTX_ACCESS_STORE)
        track_update(v);
}

void ptxi_check_fragment_load(ptxi_warp *w, const ptxi_op *op) {
    ptxi_warp_checks *checks = w->checks;
    const ptxi_arg *registers = ptxi_arg_named(op, "r");
    for (size_t i = 0; checks->unwritten_fragment_bytes == checks->fragment_bytes &&
                       registers->access & PTX_ACCESS_WRITE && i < registers->count;
         i++)
        ptxi_make_undefined(w, registers->refs[i], w->alive, checks->loaded.origin);
    checks->fragment_bytes = checks->unwritten_fragment_bytes = 0;
}

static void finish_rows(ptxi_warp *w, const ptxi_decoded *decoded,
                        const ptxi_undefined_bytes *loaded) {
    uint8_t rows[PTXI_LANES][16] = {{0}};
    uint32_t registers[4][PTXI_LANES];
    PTXI_EACH_LANE (lane, loaded->lanes)
        for (size_t i = 0; i < sizeof *rows; i++)
            rows[lane][i] = loaded->bytes[lane] >> i & 1 ? UINT8_MAX : 0;
    ptxi_distribute_rows(decoded, rows, registers);
    for (size_t i = 0; i < decoded->args->count; i++)
        PTXI_EACH_LANE (lane, w->alive)
            ptxi_set_undefined(w->frame, decoded->args->refs[i], lane,
                               (ptxi_undefined){registers[i][lane], loaded->origin, false});
}

void ptxi_finish_load(ptxi_warp *w) {
    ptxi_undefined_bytes *loaded = &w->checks->loaded;
    const ptxi_decoded *decoded = w->checks->loading->decoded;
    if (decoded->semantics == &ptxi_runs_load_matrix)
        finish_rows(w, decoded, loaded);
    else
        PTXI_EACH_LANE (lane, loaded->lanes)
            ptxi_set_undefined_bytes(w->frame, decoded->args->refs, decoded->args->count,
                                     decoded->modes->bits / 8, lane, loaded->bytes[lane],
                                     (ptxi_undefined){.origin = loaded->origin});
    loaded->lanes = 0;
}

/* A matrix's bytes go to other lanes' addresses, so only one that is all undefined counts. */
void ptxi_prepare_store(ptxi_warp *w, const ptxi_op *op, const ptxi_arg *values, ptxi_mask lanes) {
    const ptxi_decoded *decoded = op->decoded;
    ptxi_undefined_bytes *stored = &w->checks->stored;
    bool is_matrix = decoded->modes->effects & PTX_EFFECT_ALIGNED;
    if (is_matrix && ptxi_wholly_undefined_lanes(w->frame, values) != PTXI_ALL_LANES)
        return;
    for (size_t i = 0; i < values->count; i++)
        if (ptxi_is_gap(values, i))
            return;
    stored->computed = 0;
    PTXI_EACH_LANE (lane, lanes) {
        ptxi_undefined cause = {0};
        uint32_t bytes =
            ptxi_undefined_bytes_of(w->frame, values->refs, values->count,
                                    is_matrix ? 4 : decoded->modes->bits / 8, lane, &cause);
        if (!bytes)
            continue;
        stored->bytes[lane] = is_matrix ? UINT32_MAX : bytes;
        stored->lanes |= 1U << lane;
        stored->computed |=
            (ptxi_mask)(cause.is_computed || decoded->semantics == &ptxi_runs_atomic) << lane;
        stored->origin = cause.origin;
    }
}

/* ---- The stack, and tensor memory ---- */

bool ptxi_grow_stack_shadow(ptxi_warp *w, uint32_t lane_stride) {
    ptxi_shadow *old = w->local.shadow;
    ptxi_shadow *grown =
        ptxi_shadow_new(w->worker->allocator, (uint64_t)lane_stride * PTXI_LANES, false);
    if (!grown)
        return false;
    for (size_t i = 0; old && i < old->page_count; i++) {
        grown->pages[i].written = old->pages[i].written;
        grown->pages[i].written_count = old->pages[i].written_count;
        old->pages[i].written = NULL;
    }
    ptxi_shadow_free(w->worker->allocator, old);
    w->local.shadow = grown;
    return true;
}

/* The page with a byte of a lane's stack. Sets *at to its place there. */
static ptxi_page *stack_page(const ptxi_warp *w, unsigned lane, uint32_t address, unsigned *at) {
    uint64_t offset = ptxi_shadow_offset(&w->local, lane, address - PTXI_LOCAL_START);
    *at = offset % PTXI_PAGE_BYTES;
    return &w->local.shadow->pages[offset / PTXI_PAGE_BYTES];
}

void ptxi_check_new_stack(ptxi_warp *w, unsigned lane, uint32_t start, uint32_t end) {
    for (unsigned at = 0, piece = 0; start < end; start += piece) {
        ptxi_page *page = stack_page(w, lane, start, &at);
        piece = ptxi_first_piece(start, end - start, PTXI_LINE_BYTES);
        if (!ptxi_set_written(w->worker->allocator, page, at, piece, false))
            ptxi_exhausted(w->worker);
    }
}

static uint32_t address_of(const ptxi_call_frame *frame, const ptxi_call_slot *slot,
                           unsigned lane) {
    return ((const uint32_t *)(frame->registers + PTXI_STACK_BASE_AT))[lane] + slot->offset;
}

/* A register is followed to a register, and the stack to the stack. Anything else counts as
 * defined. */
static void pass_on_stack(ptxi_warp *w, const ptxi_call_frame *from, const ptxi_call_slot *source,
                          const ptxi_call_frame *to, const ptxi_call_slot *target, unsigned lane) {
    bool is_followed = source && !source->ref.bits;
    uint32_t size =
        source && (!target->bytes || source->bytes < target->bytes) ? source->bytes : target->bytes;
    uint32_t read = is_followed ? address_of(from, source, lane) : 0;
    for (unsigned written = address_of(to, target, lane), at = 0, piece = 0; size;
         size -= piece, read += piece, written += piece) {
        piece = ptxi_first_piece(read, ptxi_first_piece(written, size, PTXI_WIDEST_ACCESS),
                                 PTXI_WIDEST_ACCESS);
        const ptxi_page *origin = is_followed ? stack_page(w, lane, read, &at) : NULL;
        uint32_t unwritten = origin ? ptxi_unwritten_bytes(origin, at, piece) : 0;
        ptxi_page *page = stack_page(w, lane, written, &at);
        mark(w->worker, page, at, piece, unwritten);
    }
}

void ptxi_check_passing(ptxi_warp *w, ptxi_call_frame *from, const ptxi_call_slot *source,
                        ptxi_call_frame *to, const ptxi_call_slot *target, ptxi_mask lanes) {
    bool is_followed = source && source->ref.bits && source->length == 1 && target->length == 1;
    PTXI_EACH_LANE (
        lane,
        target->ref.bits && !to->undefined_count && !(from && from->undefined_count) ? 0 : lanes) {
        ptxi_ref ref = target->ref;
        if (!ref.bits)
            pass_on_stack(w, from, source, to, target, lane);
        for (uint32_t i = 0; ref.bits && i < target->length;
             i++, ref.at += ptxi_register_bytes(ref.bits))
            ptxi_set_undefined(to, ref, lane,
                               is_followed ? ptxi_get_undefined(from, source->ref, lane)
                                           : (ptxi_undefined){0});
    }
}

void ptxi_check_new_columns(ptxi_actor by, uint32_t column, uint32_t count) {
    ptxi_cta *block = by.w->block;
    const ptx_allocator *allocator = by.w->worker->allocator;
    bool has_memory =
        block->tensor.shadow ||
        (block->tensor.shadow = ptxi_shadow_new(allocator, block->tensor.size, false));
    block->checks->allocation = by.op;
    for (uint64_t lane = 0; has_memory && lane < PTXI_TENSOR_LANES; lane++) {
        uint64_t offset = 4 * (lane * PTXI_TENSOR_COLUMNS + column);
        has_memory =
            ptxi_set_written(allocator, &block->tensor.shadow->pages[offset / PTXI_PAGE_BYTES],
                             offset % PTXI_PAGE_BYTES, 4 * count, false);
    }
    if (!has_memory)
        ptxi_exhausted(by.w->worker);
}
