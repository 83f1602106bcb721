/* The call sequence: .param set-up, the call, and the results. */
#include "builder/value.h"

/* ---- Between registers and a .param variable ---- */

typedef enum direction {
    STORE,
    LOAD
} direction;

static void move_at(ptx_builder *b, direction way, ptx_value parameter, uint64_t offset,
                    ptx_modifier type, ptx_value value) {
    ptx_value address = ptx_at(b, parameter, (int64_t)offset);
    if (way == STORE)
        PTXI_EMIT(b, ST, (PTX_PARAM, type), (address, value));
    else
        PTXI_EMIT(b, LD, (PTX_PARAM, type), (value, address));
}

/* Each member goes at the next multiple of its size. */
static void move_members(ptx_builder *b, direction way, ptx_value parameter, uint64_t size,
                         const ptx_operand *members, size_t count) {
    uint64_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        ptx_value member = ptx_operand_value(b, &members[i]);
        ptx_modifier type = ptxi_memory_type(ptx_value_type(b, member));
        uint64_t bytes = ptx_type_bits(type) / 8;
        if (!ptxi_require(b, bytes, CALL, "member %zu of the aggregate must be a register", i + 1))
            return;
        offset = (offset + bytes - 1) / bytes * bytes;
        if (!ptxi_require(b, offset + bytes <= size, CALL,
                          "member %zu of the aggregate ends beyond its %llu bytes", i + 1,
                          (unsigned long long)size))
            return;
        move_at(b, way, parameter, offset, type, member);
        offset += bytes;
    }
}

/* Whether a value is narrower than the 32-bit word that the calling convention gives it. */
static bool needs_promotion(ptx_modifier type, ptx_modifier word) {
    return ptxi_as_integer(word) && ptx_type_bits(word) == 32 && ptx_type_bits(type) < 32 &&
           (type == PTX_PRED || ptxi_as_integer(type));
}

/* Halves are passed as bits. */
static bool is_float(ptx_modifier type) {
    return ptxi_scalar_kind(type) == PTX_TYPE_FLOAT && ptx_type_bits(type) >= 32;
}

/* A bit type suits either kind of number. */
static bool is_compatible(ptx_modifier held, ptx_modifier word) {
    if (ptx_type_bits(held) < ptx_type_bits(word))
        return false;
    if (is_float(word))
        return held == word || (!is_float(held) && ptxi_as_integer(held) != held);
    return !is_float(held) || ptxi_as_integer(word) != word;
}

/* The validator would refuse these too, but in terms of an ld or st that the caller never wrote. */
static bool fits_word(ptx_builder *b, ptx_value value, ptx_modifier word) {
    const ptx_variable *held = ptx_symbol_variable(ptxi_value_symbol(b, value));
    if (ptxi_value_kind(value) == PTX_OPERAND_INTEGER && is_float(word)) {
        ptxi_refuse(b, CALL, "a .%s is passed here, but this constant is an integer",
                    ptx_modifier_name(word));
        ptxi_help(&b->report, "write a float, such as 1.0, or call ptx_float");
    } else if (held && held->space == PTX_REG && !held->vector &&
               !is_compatible(held->type, word)) {
        ptxi_refuse(b, CALL, "a .%s is passed here, but the register is .%s",
                    ptx_modifier_name(word), ptx_modifier_name(held->type));
        ptxi_help(&b->report, "convert it with ptx_emit_convert");
    }
    return ptxi_is_live(b);
}

static void move_scalar(ptx_builder *b, direction way, ptx_value parameter, ptx_modifier word,
                        ptx_value value) {
    ptx_modifier type = ptx_value_type(b, value);
    if (!needs_promotion(type, word)) {
        if (fits_word(b, value, word))
            move_at(b, way, parameter, 0, word, value);
        return;
    }
    ptx_value promoted = ptx_new_register(b, word);
    if (way == STORE)
        ptx_emit_convert(b, word, promoted, type, value);
    move_at(b, way, parameter, 0, word, promoted);
    if (way == LOAD)
        ptx_emit_convert(b, type, value, word, promoted);
}

static void move(ptx_builder *b, direction way, ptx_value parameter, ptx_value value) {
    const ptx_variable *variable = ptx_symbol_variable(ptxi_value_symbol(b, parameter));
    ptx_operand operand;
    if (!ptxi_is_live(b) || !ptxi_operand_of(b, value, "value", 1, &operand))
        return;
    uint64_t size = ptx_variable_bytes(variable);
    if (operand.kind == PTX_OPERAND_VECTOR)
        move_members(b, way, parameter, size, operand.items, operand.count);
    else if (variable->rank || variable->vector)
        move_members(b, way, parameter, size, &operand, 1);
    else
        move_scalar(b, way, parameter, ptxi_memory_type(variable->type), value);
}

void ptxi_load_parameter(ptx_builder *b, ptx_value d, ptx_value parameter) {
    move(b, LOAD, parameter, d);
}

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
    if (variable.space != PTX_PARAM || is_parameter(b, value))
        return value;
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
        if (!is_same(passed[i], arguments[i]))
            move(b, STORE, passed[i], arguments[i]);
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
        move(b, LOAD, received, result);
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
            move(b, STORE, name, result);
        else
            PTXI_EMIT(b, MOV, (ptxi_memory_type(formal->variable->type)), (name, result));
    }
    ptx_emit(b, PTX_OP_RET, NULL, 0, NULL, 0);
    ptxi_end_sequence(b, skip);
}
