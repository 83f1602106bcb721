/* Calls, returns and the stack. Registers are in a frame for each call. Local variables, and the
 * .param variables of calls, are on a stack for each lane. */
#include "execute/check/hooks.h"
#include "execute/findings.h"

enum {
    SMALLEST_STACK = 256,
    MOST_SERVICE_ARGUMENTS = 5
};

static uint8_t *stack_at(const ptxi_warp *w, unsigned lane, uint32_t address) {
    return w->local.bytes + (size_t)lane * w->local.lane_stride + (address - PTXI_LOCAL_START);
}

static bool grow_stacks(ptxi_warp *w, uint32_t bytes) {
    uint32_t old = w->local.lane_stride;
    uint32_t stride = old ? old : SMALLEST_STACK;
    while (stride < bytes)
        stride *= 2;
    uint8_t *grown = ptxi_allocate(w->worker->allocator, PTXI_LANES, stride);
    if (!grown || (w->checks && !ptxi_grow_stack_shadow(w, stride))) {
        ptxi_release(w->worker->allocator, grown, PTXI_LANES, stride);
        return ptxi_exhausted(w->worker);
    }
    for (size_t lane = 0; old && lane < PTXI_LANES; lane++)
        memcpy(grown + lane * stride, w->local.bytes + lane * old, old);
    ptxi_release(w->worker->allocator, w->local.bytes, PTXI_LANES, old);
    w->local.bytes = grown;
    w->local.lane_stride = stride;
    return true;
}

static bool report_overflow(ptxi_actor by) {
    ptxi_halt(by, PTXI_CODE_STACK_OVERFLOW, "the stack would pass its limit of %" PRIu64 " bytes",
              by.w->worker->launch->machine->options.stack_bytes);
    ptxi_advise(by.w, "end the recursion or use less local memory, or else raise the limit");
    return false;
}

/* Takes zeroed bytes from a lane's stack, and returns their address, or 0 after a fault. */
static uint32_t push_bytes(ptxi_actor by, uint64_t bytes, uint32_t alignment,
                           uint32_t register_cost) {
    ptxi_warp *w = by.w;
    uint64_t end = w->stack[by.lane];
    uint64_t start = ptxi_place_bytes(&end, bytes, alignment);
    uint64_t used = end - PTXI_LOCAL_START;
    uint64_t limit = w->worker->launch->machine->options.stack_bytes;
    if (used > limit || used + register_cost > limit)
        return report_overflow(by);
    if (used > w->local.lane_stride && !grow_stacks(w, (uint32_t)used))
        return 0;
    if (end > w->stack[by.lane]) {
        memset(stack_at(w, by.lane, w->stack[by.lane]), 0, end - w->stack[by.lane]);
        if (w->checks)
            ptxi_check_new_stack(w, by.lane, w->stack[by.lane], (uint32_t)end);
    }
    w->stack[by.lane] = (uint32_t)end;
    w->local.size = used > w->local.size ? used : w->local.size;
    return (uint32_t)start;
}

static size_t frame_size(const ptxi_warp *w, uint32_t capacity) {
    return sizeof(ptxi_call_frame) + PTXI_CACHE_LINE +
           (size_t)capacity * (w->worker->checks ? PTXI_CHECKED_FRAME_PARTS : 1);
}

static ptxi_call_frame *take_frame(ptxi_warp *w, uint32_t bytes) {
    ptxi_call_frame *frame = w->spare_frames;
    if (frame) {
        w->spare_frames = frame->caller;
        if (frame->capacity >= bytes)
            return frame;
        ptxi_release(w->worker->allocator, frame, 1, frame_size(w, frame->capacity));
    }
    frame = ptxi_allocate(w->worker->allocator, 1, frame_size(w, bytes));
    if (!frame)
        return NULL;
    frame->capacity = bytes;
    frame->registers = ptxi_next_cache_line(frame + 1);
    return frame;
}

static void leave_frame(ptxi_warp *w, ptxi_call_frame *frame, ptxi_mask lanes) {
    frame->lanes &= ~lanes;
    if (frame->lanes)
        return;
    frame->caller = w->spare_frames;
    w->spare_frames = frame;
}

void ptxi_abandon_frames(ptxi_warp *w, ptxi_call_frame *frame, ptxi_mask lanes) {
    while (frame) {
        ptxi_call_frame *caller = frame->caller;
        leave_frame(w, frame, lanes);
        frame = caller;
    }
}

void ptxi_free_spare_frames(ptxi_warp *w) {
    while (w->spare_frames) {
        ptxi_call_frame *frame = w->spare_frames;
        w->spare_frames = frame->caller;
        ptxi_release(w->worker->allocator, frame, 1, frame_size(w, frame->capacity));
    }
}

static bool push_locals(ptxi_warp *w, ptxi_call_frame *frame, uint32_t extra) {
    const ptxi_routine *routine = frame->routine;
    const ptxi_op *op = frame->call ? frame->call : routine->ops;
    uint32_t *bases = (uint32_t *)(frame->registers + PTXI_STACK_BASE_AT);
    memcpy(frame->caller_stack, w->stack, sizeof w->stack);
    PTXI_EACH_LANE (lane, routine->locals.end ? frame->lanes : 0)
        if (!(bases[lane] =
                  push_bytes((ptxi_actor){w, op, lane}, (uint64_t)routine->locals.end + extra,
                             routine->local_alignment, frame->register_cost)))
            return false;
    return true;
}

bool ptxi_push_frame(ptxi_warp *w, const ptxi_routine *routine, const ptxi_op *call,
                     ptxi_mask lanes, uint32_t extra) {
    ptxi_call_frame *caller = call ? w->frame : NULL;
    uint64_t cost =
        caller ? (uint64_t)caller->register_cost + routine->frame_bytes / PTXI_LANES + 16 : 0;
    if (cost > w->worker->launch->machine->options.stack_bytes)
        return report_overflow((ptxi_actor){w, call, ptxi_first_lane(lanes)});
    ptxi_call_frame *frame = take_frame(w, routine->frame_bytes);
    if (!frame)
        return ptxi_exhausted(w->worker);
    frame->caller = caller;
    frame->call = call;
    frame->routine = routine;
    frame->depth = caller ? caller->depth + 1 : 0;
    frame->register_cost = (uint32_t)cost;
    frame->lanes = lanes;
    memset(frame->registers, 0, routine->cleared_bytes);
    if (!push_locals(w, frame, extra)) {
        leave_frame(w, frame, lanes);
        return false;
    }
    ptxi_use_frame(w, frame);
    if (w->checks)
        ptxi_check_new_frame(frame);
    return true;
}

/* ---- Passing values ---- */

static ptxi_ref element_of(const ptxi_call_slot *slot, uint32_t index) {
    ptxi_ref ref = slot->ref;
    ref.at += index * ptxi_register_bytes(ref.bits);
    return ref;
}

static uint8_t *on_stack(const ptxi_warp *w, const ptxi_call_slot *slot, unsigned lane) {
    const uint32_t *bases = ptxi_lanes_at(w, PTXI_STACK_BASE_AT);
    return stack_at(w, lane, bases[lane] + slot->offset);
}

enum {
    WIDEST_REGISTER = 64 /* In bytes: a vector of four .b128. */
};

/* Where a slot of the current frame has its bytes. Those of a register are put in `room`. */
static const uint8_t *read_slot(const ptxi_warp *w, const ptxi_call_slot *slot, unsigned lane,
                                uint8_t room[WIDEST_REGISTER]) {
    if (!slot->ref.bits)
        return on_stack(w, slot, lane);
    size_t size = slot->bytes / slot->length;
    for (uint32_t i = 0; i < slot->length; i++)
        ptxi_get_bytes(w, element_of(slot, i), lane, room + i * size, size);
    return room;
}

/* An unsized array, whose `bytes` are 0, takes all that it is given. */
static void write_slot(const ptxi_warp *w, const ptxi_call_slot *slot, unsigned lane,
                       const uint8_t *bytes, uint32_t size) {
    size = slot->bytes && slot->bytes < size ? slot->bytes : size;
    if (!slot->ref.bits)
        memmove(on_stack(w, slot, lane), bytes, size);
    for (uint32_t i = 0; slot->ref.bits && i < slot->length; i++)
        ptxi_set_bytes(w, element_of(slot, i), lane, bytes + i * (size / slot->length),
                       size / slot->length, false);
}

/* Leaves `to` as the current frame. */
static void pass(ptxi_warp *w, ptxi_call_frame *from, ptxi_call_slots sources, ptxi_call_frame *to,
                 ptxi_call_slots targets, ptxi_mask lanes) {
    uint8_t room[WIDEST_REGISTER];
    for (uint32_t i = 0; i < sources.count && i < targets.count; i++) {
        PTXI_EACH_LANE (lane, lanes) {
            ptxi_use_frame(w, from);
            const uint8_t *bytes = read_slot(w, &sources.items[i], lane, room);
            ptxi_use_frame(w, to);
            write_slot(w, &targets.items[i], lane, bytes, sources.items[i].bytes);
        }
        if (w->checks)
            ptxi_check_passing(w, from, &sources.items[i], to, &targets.items[i], lanes);
    }
    ptxi_use_frame(w, to);
}

static bool call_service(ptxi_warp *w, const ptxi_op *op, ptxi_service service, ptxi_mask lanes) {
    const ptxi_call_site *site = op->decoded->detail;
    PTXI_EACH_LANE (lane, lanes) {
        uint64_t arguments[MOST_SERVICE_ARGUMENTS] = {0};
        uint64_t result = 0;
        uint8_t room[WIDEST_REGISTER];
        for (uint32_t i = 0; i < site->arguments.count && i < MOST_SERVICE_ARGUMENTS; i++) {
            const ptxi_call_slot *slot = &site->arguments.items[i];
            memcpy(&arguments[i], read_slot(w, slot, lane, room),
                   slot->bytes < 8 ? slot->bytes : 8);
        }
        if (!ptxi_serve(w, op, lane, service, arguments, &result))
            return false;
        if (site->results.count && site->results.items->bytes)
            write_slot(w, site->results.items, lane, (const uint8_t *)&result, sizeof result);
    }
    if (w->checks && site->results.count)
        ptxi_check_passing(w, NULL, NULL, w->frame, site->results.items, lanes);
    ptxi_suspend(w, op + 1, lanes, PTXI_READY, 0);
    return true;
}

static bool fits(ptxi_call_slots given, ptxi_call_slots taken) {
    bool has_rest = taken.count && !taken.items[taken.count - 1].bytes;
    if (given.count != taken.count && !(has_rest && given.count + 1 == taken.count))
        return false;
    for (uint32_t i = 0; i < given.count; i++)
        if (taken.items[i].bytes && !given.items[i].ref.bits && !taken.items[i].ref.bits &&
            given.items[i].bytes != taken.items[i].bytes)
            return false;
    return true;
}

static bool enter(ptxi_warp *w, const ptxi_op *op, const ptxi_routine *callee, ptxi_mask lanes) {
    const ptxi_call_site *site = op->decoded->detail;
    ptxi_actor by = {w, op, ptxi_first_lane(lanes)};
    const char *name = ptx_function_name(callee->function);
    if (callee->service)
        return call_service(w, op, callee->service, lanes);
    if (!callee->ops)
        return ptxi_halt(by, PTXI_CODE_UNSUPPORTED,
                         "%s is called, which the CPU device does not supply", name);
    if (!site->callee && (!fits(site->arguments, callee->parameters) ||
                          site->results.count != callee->results.count))
        return ptxi_halt(by, PTXI_CODE_BAD_CALL,
                         "the call's arguments or results are not those of %s", name);
    ptxi_call_frame *caller = w->frame;
    uint32_t count = site->arguments.count;
    bool has_rest =
        count && count <= callee->parameters.count && !callee->parameters.items[count - 1].bytes;
    if (!ptxi_push_frame(w, callee, op, lanes,
                         has_rest ? site->arguments.items[count - 1].bytes : 0))
        return false;
    pass(w, caller, site->arguments, w->frame, callee->parameters, lanes);
    ptxi_suspend(w, callee->ops, lanes, PTXI_READY, 0);
    ptxi_use_frame(w, caller);
    return true;
}

static const ptxi_routine *routine_at(ptxi_actor by, uint64_t address) {
    const ptxi_image *image = by.w->worker->launch->image;
    uint64_t index = (address - PTXI_FUNCTION_START) / PTXI_FUNCTION_STEP;
    if (address % PTXI_FUNCTION_STEP == 0 && index < image->routine_count &&
        image->routines[index].function->kind == PTX_FUNCTION_FUNC)
        return &image->routines[index];
    ptxi_halt(by, PTXI_CODE_BAD_CALL, "0x%" PRIx64 " is called, which is not the address of a func",
              address);
    return NULL;
}

PTXI_HANDLER(call) {
    const ptxi_call_site *site = op->decoded->detail;
    ptxi_count_steps(w, op);
    ptxi_suspend(w, op + 1, w->active & ~mask, PTXI_READY, 0);
    while (mask) {
        const ptxi_routine *callee = site->callee;
        ptxi_mask together = mask;
        if (!callee) {
            unsigned first = ptxi_first_lane(mask);
            uint64_t address = ptxi_arg_value(w, op->decoded->args, first);
            together = ptxi_lanes_like(w, *op->decoded->args->refs, first, mask);
            callee = routine_at((ptxi_actor){w, op, first}, address);
        }
        if (!callee || !enter(w, op, callee, together))
            break;
        mask &= ~together;
    }
    return NULL;
}

PTXI_HANDLER(return ) {
    ptxi_call_frame *frame = w->frame;
    if (!frame->call)
        return ptxi_runs_exit.handler(w, op, mask);
    const ptxi_call_site *site = frame->call->decoded->detail;
    ptxi_count_steps(w, op);
    ptxi_suspend(w, op + 1, w->active & ~mask, PTXI_READY, 0);
    pass(w, frame, frame->routine->results, frame->caller, site->results, mask);
    PTXI_EACH_LANE (lane, mask)
        w->stack[lane] = frame->caller_stack[lane];
    ptxi_suspend(w, frame->call + 1, mask, PTXI_READY, 0);
    leave_frame(w, frame, mask);
    return NULL;
}

PTXI_HANDLER(alloca) {
    PTXI_EACH_LANE (lane, mask) {
        uint32_t alignment = (uint32_t)ptxi_named_value(w, op, "alignment", lane, 8);
        uint32_t address =
            push_bytes((ptxi_actor){w, op, lane}, ptxi_named_value(w, op, "size", lane, 0),
                       alignment, w->frame->register_cost);
        if (!address)
            return NULL;
        ptxi_set(w, op->decoded->args->refs[0], lane, address);
    }
    return op + 1;
}

PTXI_HANDLER(stack_save) {
    PTXI_EACH_LANE (lane, mask)
        ptxi_set(w, op->decoded->args->refs[0], lane, w->stack[lane]);
    return op + 1;
}

PTXI_HANDLER(stack_restore) {
    const uint32_t *bases = ptxi_lanes_at(w, PTXI_STACK_BASE_AT);
    const ptxi_placement *locals = &w->frame->routine->locals;
    PTXI_EACH_LANE (lane, mask) {
        uint64_t saved = ptxi_arg_value(w, op->decoded->args, lane);
        uint32_t lowest = locals->end ? bases[lane] + locals->end : w->frame->caller_stack[lane];
        if (saved < lowest || saved > w->stack[lane])
            return ptxi_halt((ptxi_actor){w, op, lane}, PTXI_CODE_OUT_OF_BOUNDS,
                             "stackrestore is given 0x%" PRIx64
                             ", which stacksave did not give in this call",
                             saved);
        w->stack[lane] = (uint32_t)saved;
    }
    return op + 1;
}
