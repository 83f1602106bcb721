/* Beginning and ending functions, and their headings. */
#include "builder/value.h"

ptx_value ptx_begin_function(ptx_builder *b, ptx_function_kind kind, ptx_linkage linkage,
                             const char *name) {
    bool is_prototype = kind == PTX_FUNCTION_PROTOTYPE;
    if (!ptxi_require(b, kind >= PTX_FUNCTION_ENTRY && kind <= PTX_FUNCTION_PROTOTYPE, ARGUMENT,
                      "%d is not a kind of function", (int)kind) ||
        !ptxi_require(b, (unsigned)linkage <= (is_prototype ? 0 : PTX_LINKAGE_WEAK), ARGUMENT,
                      "%d is not a linkage for this kind of function", (int)linkage))
        return PTXI_NO_VALUE;
    ptxi_stem stem = is_prototype ? PTXI_STEM_PROTOTYPE : PTXI_STEM_FUNCTION;
    ptxi_name *interned = ptxi_name_or_fresh(b, name, stem);
    ptxi_frame *frame = ptxi_begin_frame(b, PTXI_FRAME_FUNCTION);
    if (!frame)
        return PTXI_NO_VALUE;
    frame->resume = b->cursor;

    ptx_symbol *symbol =
        ptxi_adopt(b, ptxi_function_new(b->module, interned, b->place, kind), stem);
    ptx_value value =
        ptxi_build_declaration(b, symbol, PTX_STATEMENT_FUNCTION,
                               is_prototype ? b->cursor.before : ptxi_module_position(b),
                               is_prototype ? b->cursor.function : NULL);
    if (!ptxi_is_value(value))
        return value;
    symbol->function->linkage = linkage;
    b->cursor = (ptxi_cursor){.before = &symbol->function->body.end,
                              .top = symbol->owner ? b->cursor.top : symbol->statement,
                              .function = symbol->function};
    return value;
}

ptx_value ptx_begin_entry(ptx_builder *b, const char *name) {
    return ptx_begin_function(b, PTX_FUNCTION_ENTRY, PTX_LINKAGE_VISIBLE, name);
}

static void end(ptx_builder *b, bool has_body, const char *call) {
    ptxi_frame frame;
    if (!ptxi_end_frame(b, PTXI_FRAME_FUNCTION, call, &frame))
        return;
    ptx_function *function = b->cursor.function;
    if (!ptxi_require(b, has_body || !ptxi_list_first(&function->body), NESTING,
                      "this function has code, so end it with ptx_end_function") ||
        !ptxi_require(b, !has_body || function->kind != PTX_FUNCTION_PROTOTYPE, NESTING,
                      "a .callprototype has no body, so end it with ptx_end_declaration"))
        return;
    function->has_body = has_body;
    function->end = b->place;
    b->cursor = frame.resume;
}

void ptx_end_function(ptx_builder *b) {
    end(b, true, "ptx_end_function");
}

void ptx_end_declaration(ptx_builder *b) {
    end(b, false, "ptx_end_declaration");
}

/* `_` is no name, which is all that the parameters of a .callprototype need. */
static ptx_value declare_in(ptx_builder *b, ptxi_list *list, const char *name, ptxi_stem stem,
                            const ptx_variable *variable) {
    ptx_function *function = b->cursor.function;
    bool is_nameless = name ? strcmp(name, "_") == 0 : function->kind == PTX_FUNCTION_PROTOTYPE;
    ptx_value value =
        ptxi_build_variable(b, is_nameless ? NULL : name, stem, variable, &list->end, function);
    if (is_nameless && ptxi_is_live(b)) {
        ptxi_name *sink = ptxi_intern(b->module, "_", 1);
        if (ptxi_allocated(b, sink))
            ptxi_value_symbol(b, value)->name = sink;
    }
    return value;
}

ptx_value ptx_declare_parameter(ptx_builder *b, const char *name, const ptx_variable *variable) {
    if (!ptxi_in_function(b, "a parameter"))
        return PTXI_NO_VALUE;
    return declare_in(b, &b->cursor.function->parameters, name, PTXI_STEM_PARAMETER, variable);
}

ptx_value ptx_declare_result(ptx_builder *b, const char *name, const ptx_variable *variable) {
    if (!ptxi_in_function(b, "a result") ||
        !ptxi_require(b, b->cursor.function->kind != PTX_FUNCTION_ENTRY, PLACEMENT,
                      "an entry has no result: store it through a pointer"))
        return PTXI_NO_VALUE;
    return declare_in(b, &b->cursor.function->results, name, PTXI_STEM_RESULT, variable);
}

/* The formal that an earlier declaration of the current function has in the next place, if any. */
static const ptx_symbol *earlier_formal(const ptx_function *function, bool is_result) {
    const ptx_function *earlier = ptx_symbol_function(function->symbol->earlier);
    const ptx_symbol *formal =
        earlier ? ptxi_first_parameter(is_result ? &earlier->results : &earlier->parameters) : NULL;
    for (size_t i =
             formal ? ptxi_count_parameters(is_result ? &function->results : &function->parameters)
                    : 0;
         formal && i; i--)
        formal = ptxi_next_parameter(formal);
    return formal;
}

/* nvcc declares a func's floats as bits, and a linker takes nothing else for the same prototype. */
static bool passes_floats_as_bits(const ptx_function *function, bool is_result) {
    const ptx_symbol *earlier = earlier_formal(function, is_result);
    return earlier ? !ptxi_is_float(earlier->variable->type)
                   : function->kind == PTX_FUNCTION_FUNC && function->linkage;
}

/* The calling convention passes nothing narrower than a word, and no .param is a predicate. */
static ptx_variable scalar_parameter(const ptx_builder *b, ptx_modifier type, bool is_result) {
    const ptx_function *function = b ? b->cursor.function : NULL;
    bool is_kernel = ptx_function_kind_of(function) == PTX_FUNCTION_ENTRY;
    if (type == PTX_PRED || (!is_kernel && ptxi_as_integer(type) && ptx_type_bits(type) < 32))
        type = ptx_type_is_signed(type) ? PTX_S32 : PTX_U32;
    else if (function && ptxi_is_float(type) && passes_floats_as_bits(function, is_result))
        type = ptxi_bit_type(ptx_type_bits(type));
    return (ptx_variable){
        .size = sizeof(ptx_variable), .space = PTX_PARAM, .type = ptxi_memory_type(type)};
}

static ptx_value declare_scalar(ptx_builder *b, bool is_result, ptx_modifier type,
                                const char *name) {
    ptx_variable variable = scalar_parameter(b, type, is_result);
    ptx_value formal = (is_result ? ptx_declare_result : ptx_declare_parameter)(b, name, &variable);
    ptxi_mean_type(b, ptxi_value_symbol(b, formal), type);
    return formal;
}

static bool ends_prologue(const ptx_statement *statement) {
    return statement->kind == PTX_STATEMENT_LABEL || statement->kind == PTX_STATEMENT_OPEN ||
           ptx_instruction_effects(statement) & PTX_EFFECT_BRANCH;
}

/* The cursor, unless a branch, a label or a block comes before it. */
static ptx_statement *end_of_prologue(const ptx_builder *b) {
    const ptx_statement *last = b->cursor.last_load;
    ptx_statement *at =
        last && !ptxi_is_removed(last) ? last->next : b->cursor.function->body.end.next;
    while (at != b->cursor.before && !ends_prologue(at))
        at = at->next;
    return at;
}

ptx_value ptx_new_parameter(ptx_builder *b, ptx_modifier type, const char *name) {
    ptx_value parameter = declare_scalar(b, false, type, name);
    ptx_value loaded = ptx_new_register(b, type);
    if (!ptxi_is_unguarded(b))
        return loaded;
    ptx_statement *resume = b->cursor.before;
    b->cursor.before = end_of_prologue(b);
    ptxi_load_parameter(b, loaded, parameter, ptxi_value_symbol(b, parameter));
    b->cursor.last_load = b->cursor.before->previous;
    b->cursor.before = resume;
    return loaded;
}

void ptx_new_result(ptx_builder *b, ptx_modifier type) {
    (void)declare_scalar(b, true, type, NULL);
}

ptx_value ptx_declare_function(ptx_builder *b, ptx_function_kind kind, ptx_linkage linkage,
                               const char *name, ptx_modifier result,
                               const ptx_modifier *parameters, size_t count) {
    if (!ptxi_require(b, parameters || !count, ARGUMENT, "the parameter types are NULL"))
        return PTXI_NO_VALUE;
    ptx_value function = ptx_begin_function(b, kind, linkage, name);
    if (result)
        ptx_new_result(b, result);
    for (size_t i = 0; i < count; i++)
        (void)declare_scalar(b, false, parameters[i], NULL);
    ptx_end_declaration(b);
    return function;
}

void ptx_set_unified(ptx_builder *b, uint64_t upper, uint64_t lower) {
    if (!ptxi_in_function(b, "ptx_set_unified") ||
        !ptxi_require(b, b->cursor.function->kind == PTX_FUNCTION_FUNC, PLACEMENT,
                      "only a func can be .unified"))
        return;
    const uint64_t halves[] = {upper, lower};
    b->cursor.function->unified = ptxi_arena_copy(&b->module->arena, halves, sizeof halves);
    (void)ptxi_allocated(b, b->cursor.function->unified);
}
