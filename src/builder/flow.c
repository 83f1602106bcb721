/* Structured control flow, as branches to fresh labels. */
#include "builder/value.h"

static void branch(ptx_builder *b, ptx_value label) {
    PTXI_EMIT(b, BRA, (0), (label));
}

static void branch_unless(ptx_builder *b, ptx_value predicate, ptx_value label) {
    if (!ptxi_require(b, ptxi_is_value(predicate), VALUE, "the condition has no value"))
        return;
    ptx_guard_next(b, ptx_not(predicate));
    branch(b, label);
}

void ptx_begin_if(ptx_builder *b, ptx_value predicate) {
    ptxi_frame *frame = ptxi_begin_frame(b, PTXI_FRAME_IF);
    if (!frame)
        return;
    frame->exit = ptx_new_label(b, NULL);
    branch_unless(b, predicate, frame->exit);
}

void ptx_begin_else(ptx_builder *b) {
    ptxi_frame then;
    if (!ptxi_end_frame(b, PTXI_FRAME_IF, "ptx_begin_else", &then) ||
        !ptxi_require(b, then.kind == PTXI_FRAME_IF, NESTING, "this if has an else already"))
        return;
    ptxi_frame *frame = ptxi_begin_frame(b, PTXI_FRAME_ELSE);
    if (!frame)
        return;
    frame->exit = ptx_new_label(b, NULL);
    branch(b, frame->exit);
    ptx_emit_label(b, then.exit);
}

void ptx_end_if(ptx_builder *b) {
    ptxi_frame frame;
    if (ptxi_end_frame(b, PTXI_FRAME_IF, "ptx_end_if", &frame))
        ptx_emit_label(b, frame.exit);
}

static ptxi_frame *begin_loop(ptx_builder *b) {
    ptxi_frame *loop = ptxi_in_function(b, "a loop") ? ptxi_begin_frame(b, PTXI_FRAME_LOOP) : NULL;
    if (!loop)
        return NULL;
    loop->head = ptx_new_label(b, NULL);
    loop->exit = ptx_new_label(b, NULL);
    ptx_emit_label(b, loop->head);
    return loop;
}

void ptx_begin_loop(ptx_builder *b) {
    (void)begin_loop(b);
}

static ptx_modifier counting_type(const ptx_builder *b, ptx_value counter) {
    ptx_modifier type = ptxi_as_integer(ptx_value_type(b, counter));
    return ptx_type_bits(type) >= 16 ? type : PTX_MODIFIER_NONE;
}

void ptx_begin_for(ptx_builder *b, ptx_value counter, ptx_value first, ptx_value limit,
                   ptx_value step) {
    ptx_modifier type = counting_type(b, counter);
    if (!ptxi_is_unguarded(b) ||
        !ptxi_require(b, type, ARGUMENT,
                      "a counter must be an integer register of 16 to 64 bits") ||
        !ptxi_require(b, ptxi_is_value(step), VALUE, "the step has no value"))
        return;
    PTXI_EMIT(b, MOV, (type), (counter, first));
    ptxi_frame *loop = begin_loop(b);
    if (!loop)
        return;
    loop->counter = counter;
    loop->step = step;
    bool descends = ptxi_value_kind(step) == PTX_OPERAND_INTEGER && (int64_t)step.opaque_bits < 0;
    ptx_value more = ptx_new_register(b, PTX_PRED);
    PTXI_EMIT(b, SETP, (descends ? PTX_GT : PTX_LT, type), (more, counter, limit));
    ptx_emit_while(b, more);
}

void ptx_end_loop(ptx_builder *b) {
    ptxi_frame loop;
    if (!ptxi_end_frame(b, PTXI_FRAME_LOOP, "ptx_end_loop", &loop))
        return;
    if (ptxi_is_value(loop.next))
        ptx_emit_label(b, loop.next);
    if (ptxi_is_value(loop.counter))
        PTXI_EMIT(b, ADD, (counting_type(b, loop.counter)),
                  (loop.counter, loop.counter, loop.step));
    branch(b, loop.head);
    ptx_emit_label(b, loop.exit);
}

static ptxi_frame *innermost_loop(ptx_builder *b, const char *call) {
    size_t loop = b && b->frames.count ? b->frames.items[b->frames.count - 1].loop : 0;
    if (!ptxi_require(b, loop, NESTING, "%s is not in a loop", call))
        return NULL;
    return &b->frames.items[loop - 1];
}

void ptx_emit_while(ptx_builder *b, ptx_value predicate) {
    const ptxi_frame *loop = innermost_loop(b, "ptx_emit_while");
    if (!loop)
        return;
    ptx_value skip = ptxi_begin_sequence(b);
    branch_unless(b, predicate, loop->exit);
    ptxi_end_sequence(b, skip);
}

void ptx_emit_break(ptx_builder *b) {
    const ptxi_frame *loop = innermost_loop(b, "ptx_emit_break");
    if (loop)
        branch(b, loop->exit);
}

void ptx_emit_continue(ptx_builder *b) {
    ptxi_frame *loop = innermost_loop(b, "ptx_emit_continue");
    if (!loop)
        return;
    if (!ptxi_is_value(loop->next))
        loop->next = ptx_new_label(b, NULL);
    branch(b, loop->next);
}
