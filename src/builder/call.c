/* The call sequence: .param set-up, the call, and the results. */
#include "builder/value.h"

static bool is_parameter(const ptx_builder *b, ptx_value value) {
    const ptx_symbol *symbol = ptxi_value_symbol(b, value);
    return symbol && ptxi_space_of(symbol) == PTX_PARAM;
}

/* What stands for a formal parameter or result in the call: the value, or a new variable. */
static ptx_value carrier(ptx_builder *b, const ptx_symbol *formal, ptxi_stem stem,
                         ptx_value value) {
    ptx_variable variable = *formal->variable;
    if (variable.space != PTX_PARAM && !ptxi_is_value(value) && stem == PTXI_STEM_RESULT)
        return ptx_new_register(b, variable.type);
    if (is_parameter(b, value))
        return value;
    if (variable.space != PTX_PARAM)
        return stem == PTXI_STEM_RESULT ? value : ptxi_coerce(b, value, variable.type);
    variable.is_pointer = false;
    return ptxi_build_variable(b, NULL, stem, &variable, b->cursor.before, b->cursor.function);
}

static bool is_same(ptx_value one, ptx_value other) {
    return one.opaque_handle == other.opaque_handle && one.opaque_bits == other.opaque_bits;
}

static ptx_value pass_arguments(ptx_builder *b, const ptx_function *like,
                                const ptx_value *arguments, size_t count) {
    ptx_value *passed = ptxi_arena_zeroed(b->working, count, sizeof *passed);
    if (!ptxi_allocated(b, passed))
        return PTXI_NO_VALUE;
    const ptx_symbol *formal = ptxi_first_parameter(&like->parameters);
    for (size_t i = 0; i < count; i++, formal = ptxi_next_parameter(formal)) {
        if (!ptxi_require(b, ptxi_is_value(arguments[i]), VALUE, "argument %zu has no value",
                          i + 1))
            break;
        passed[i] = carrier(b, formal, PTXI_STEM_PARAMETER, arguments[i]);
        if (!is_same(passed[i], arguments[i]) && is_parameter(b, passed[i]))
            ptxi_store_parameter(b, passed[i], formal, arguments[i]);
    }
    return ptx_compound(b, PTX_OPERAND_LIST, passed, count);
}

/* ---- Calls ---- */

static void copy_heading(ptx_builder *b, const ptx_function *like) {
    PTXI_EACH_PARAMETER (result, &like->results)
        (void)ptx_declare_result(b, NULL, result->variable);
    PTXI_EACH_PARAMETER (parameter, &like->parameters)
        (void)ptx_declare_parameter(b, NULL, parameter->variable);
}

static ptx_value prototype_for(ptx_builder *b, ptx_value like, const ptx_function *function) {
    if (function->kind == PTX_FUNCTION_PROTOTYPE)
        return like;
    ptx_value prototype = ptx_begin_function(b, PTX_FUNCTION_PROTOTYPE, PTX_LINKAGE_INTERNAL, NULL);
    copy_heading(b, function);
    ptx_end_declaration(b);
    return prototype;
}

static bool fits(ptx_builder *b, const ptx_function *function, ptx_value result,
                 const ptx_value *arguments, size_t count) {
    if (!ptxi_require(b, function, VALUE,
                      "a call needs a func or a .callprototype of this builder") ||
        !ptxi_require(b, arguments || !count, ARGUMENT, "the arguments are NULL"))
        return false;
    const char *name = ptx_function_name(function);
    size_t expected = ptxi_count_parameters(&function->parameters);
    size_t results = ptxi_count_parameters(&function->results);
    if (ptxi_require(b, count == expected, CALL, "%s takes %zu argument%s, but is given %zu", name,
                     expected, expected == 1 ? "" : "s", count) &&
        ptxi_require(b, results <= 1, CALL, "%s has several results: use ptx_emit", name) &&
        ptxi_require(b, results || !ptxi_is_value(result), CALL, "%s has no result", name))
        return true;
    ptxi_note_declaration(&b->report, function->symbol);
    return false;
}

static void emit_call(ptx_builder *b, ptx_value result, ptx_value target, ptx_value like,
                      bool is_indirect, const ptx_value *arguments, size_t count) {
    const ptx_function *function = ptx_symbol_function(ptxi_value_symbol(b, like));
    if (!ptxi_in_function(b, "a call") || !fits(b, function, result, arguments, count))
        return;
    /* ptxas refuses a guard on the st.param and ld.param of a call. */
    ptx_value skip = ptxi_begin_sequence(b);
    ptx_begin_block(b);
    ptx_value prototype = is_indirect ? prototype_for(b, like, function) : PTXI_NO_VALUE;
    ptx_value passed = pass_arguments(b, function, arguments, count);

    ptx_value operands[4];
    size_t used = 0;
    const ptx_symbol *formal = ptxi_first_parameter(&function->results);
    ptx_value received = formal ? carrier(b, formal, PTXI_STEM_RESULT, result) : result;
    if (formal)
        operands[used++] = ptx_compound(b, PTX_OPERAND_LIST, &received, 1);
    operands[used++] = target;
    operands[used++] = passed;
    if (is_indirect)
        operands[used++] = prototype;
    ptx_emit(b, PTX_OP_CALL, NULL, 0, operands, used);

    if (ptxi_is_value(result) && !is_same(received, result))
        ptxi_load_parameter(b, result, received, formal);
    ptx_end_block(b);
    ptxi_end_sequence(b, skip);
}

void ptx_emit_call(ptx_builder *b, ptx_value result, ptx_value callee, const ptx_value *arguments,
                   size_t count) {
    emit_call(b, result, callee, callee, false, arguments, count);
}

void ptx_emit_indirect_call(ptx_builder *b, ptx_value result, ptx_value pointer, ptx_value like,
                            const ptx_value *arguments, size_t count) {
    emit_call(b, result, pointer, like, true, arguments, count);
}

void ptx_emit_return(ptx_builder *b, ptx_value result) {
    if (!ptxi_in_function(b, "a return"))
        return;
    ptx_value skip = PTXI_NO_VALUE;
    if (ptxi_is_value(result)) {
        const ptxi_list *results = &b->cursor.function->results;
        if (ptxi_count_parameters(results) != 1) {
            ptxi_refuse(b, CALL, "to return a value, the function must have one result");
            if (!ptxi_first_parameter(results))
                ptxi_help(&b->report, b->cursor.function->kind == PTX_FUNCTION_ENTRY
                                          ? "an entry has none: store the value through a pointer"
                                          : "give it one with ptx_new_result");
            return;
        }
        ptx_symbol *formal = (ptx_symbol *)ptxi_first_parameter(results);
        ptx_value name = ptxi_name_value(b, formal, 0);
        skip = ptxi_begin_sequence(b);
        if (formal->variable->space == PTX_PARAM)
            ptxi_store_parameter(b, name, formal, result);
        else
            PTXI_EMIT(b, MOV, (ptxi_memory_type(formal->variable->type)),
                      (name, ptxi_coerce(b, result, formal->variable->type)));
    }
    ptx_emit(b, PTX_OP_RET, NULL, 0, NULL, 0);
    ptxi_end_sequence(b, skip);
}
