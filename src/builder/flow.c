/* Structured control flow, as branches to fresh labels. */
#include "builder/value.h"

static void branch(ptx_builder *b, ptx_value label) {
    PTXI_EMIT(b, BRA, (0), (label));
}

static void branch_unless(ptx_builder *b, ptx_value predicate, ptx_value label) {
    if (!ptxi_require(b, ptxi_is_value(predicate), VALUE, "the condition has no value"))
        return;
    ptx_guard_next(b,
                   ptx_not(ptxi_literal_type(predicate) ? ptxi_in_register(b, predicate, PTX_PRED)
                                                        : predicate));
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

static bool is_negative(ptx_value value) {
    return ptxi_value_kind(value) == PTX_OPERAND_INTEGER && (int64_t)value.opaque_bits < 0 &&
           !(ptxi_value_flags(value) & PTX_FLAG_UNSIGNED);
}

static bool is_signed(const ptx_builder *b, ptx_value bound) {
    return is_negative(bound) || ptx_type_is_signed(ptx_value_type(b, bound));
}

static ptx_modifier counting_type(const ptx_builder *b, ptx_value counter, ptx_value first,
                                  ptx_value limit) {
    ptx_modifier declared = ptx_value_type(b, counter);
    ptx_modifier type = ptxi_as_integer(declared);
    if (ptx_type_bits(type) < 16)
        return PTX_MODIFIER_NONE;
    if (type == declared || !(is_signed(b, first) || is_signed(b, limit)))
        return type;
    return type == PTX_U16 ? PTX_S16 : type == PTX_U32 ? PTX_S32 : PTX_S64;
}

/* Cut to the counter's type, such a literal would make the loop empty or endless. */
static ptx_value bound_for(ptx_builder *b, ptx_modifier type, ptx_value value, const char *role) {
    ptx_value fitted = ptxi_coerce(b, value, type);
    if (ptxi_is_live(b) && ptxi_literal_type(value) &&
        (fitted.opaque_bits != value.opaque_bits || is_negative(fitted) != is_negative(value))) {
        ptxi_refuse(
            b, ARGUMENT, "the loop's %s is %s%llu, which a .%s counter cannot hold", role,
            is_negative(value) ? "-" : "",
            (unsigned long long)(is_negative(value) ? -value.opaque_bits : value.opaque_bits),
            ptx_modifier_name(type));
        ptxi_help(&b->report, is_negative(value) ? "use a signed counter" : "use a wider counter");
    }
    return fitted;
}

/* A limit or a step in a register is read anew for each iteration, as in C. */
void ptx_begin_for(ptx_builder *b, ptx_value counter, ptx_value first, ptx_value limit,
                   ptx_value step) {
    ptx_modifier type = counting_type(b, counter, first, limit);
    if (!ptxi_is_unguarded(b) ||
        !ptxi_require(b, type, ARGUMENT,
                      "a counter must be an integer register of 16 to 64 bits") ||
        !ptxi_require(b, ptxi_is_value(step), VALUE, "the step has no value"))
        return;
    if (ptxi_literal_type(step))
        (void)bound_for(b, ptxi_as_integer(ptxi_bit_type(ptx_type_bits(type))),
                        is_negative(step) ? ptx_uint(-step.opaque_bits) : step, "step");
    PTXI_EMIT(b, MOV, (type), (counter, bound_for(b, type, first, "start")));
    ptxi_frame *loop = begin_loop(b);
    if (!loop)
        return;
    loop->counter = counter;
    loop->step = step;
    loop->type = type;
    ptx_value more = ptx_new_register(b, PTX_PRED);
    PTXI_EMIT(b, SETP, (is_negative(step) ? PTX_GT : PTX_LT, type),
              (more, counter, bound_for(b, type, limit, "limit")));
    ptx_emit_while(b, more);
}

void ptx_end_loop(ptx_builder *b) {
    ptxi_frame loop;
    if (!ptxi_end_frame(b, PTXI_FRAME_LOOP, "ptx_end_loop", &loop))
        return;
    if (ptxi_is_value(loop.next))
        ptx_emit_label(b, loop.next);
    if (ptxi_is_value(loop.counter))
        PTXI_EMIT(
            b, ADD, (loop.type),
            (loop.counter, loop.counter,
             ptxi_literal_type(loop.step) ? loop.step : ptxi_coerce(b, loop.step, loop.type)));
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
