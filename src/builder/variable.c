/* Declaring variables and labels. */
#include "builder/value.h"

ptx_value ptxi_build_declaration(ptx_builder *b, ptx_symbol *symbol, ptx_statement_kind kind,
                                 ptx_statement *position, ptx_function *owner) {
    ptx_statement *statement = symbol ? ptxi_build_statement(b, position, kind) : NULL;
    if (!statement)
        return PTXI_NO_VALUE;
    statement->symbol = symbol;
    symbol->statement = statement;
    symbol->owner = owner;
    if (ptxi_is_global(symbol) && !ptxi_is_fresh(symbol))
        ptxi_declare_global(symbol);
    return ptxi_name_value(b, symbol, 0);
}

static bool is_memory(ptx_modifier space) {
    return space == PTX_GLOBAL || space == PTX_SHARED || space == PTX_LOCAL || space == PTX_CONST;
}

static bool is_variable_type(ptx_modifier type) {
    return ptx_modifier_name(type) && ptxi_type_bit(type);
}

static bool has_dimensions(const ptx_variable *v) {
    for (size_t i = 1; v->dimensions && i < v->rank; i++)
        if (v->dimensions[i] == PTX_UNSIZED)
            return false;
    return v->dimensions || !v->rank;
}

/* What keeps a variable from being written at all. What is legal is for the validator to say. */
static const char *fault_of(const ptx_variable *v) {
    if (!is_memory(v->space) && v->space != PTX_REG && v->space != PTX_PARAM && v->space != PTX_TEX)
        return "a state space, such as PTX_GLOBAL";
    if (!is_variable_type(v->type))
        return "a type that variables can have, such as PTX_F32 or PTX_B16";
    if ((unsigned)v->linkage > PTX_LINKAGE_COMMON)
        return "a linkage that is a ptx_linkage";
    if (v->vector != 0 && v->vector != 2 && v->vector != 4)
        return "a vector length of 0, 2 or 4";
    if (!has_dimensions(v))
        return "its dimensions, of which only the first may be PTX_UNSIZED";
    bool is_opaque = ptxi_is_opaque(v->pointee_space);
    if (v->pointee_space && !(v->is_pointer && (is_opaque || is_memory(v->pointee_space))))
        return "is_pointer with a pointee_space, which must be one of memory";
    if (v->has_bank && v->space != PTX_CONST && v->pointee_space != PTX_CONST)
        return "PTX_CONST to have a bank";
    return NULL;
}

static const uint64_t *keep_numbers(ptx_builder *b, const uint64_t *numbers, size_t count) {
    if (!numbers || !count)
        return NULL;
    const uint64_t *kept = ptxi_arena_copy(&b->module->arena, numbers, count * sizeof *numbers);
    (void)ptxi_allocated(b, kept);
    return kept;
}

ptx_value ptxi_build_variable(ptx_builder *b, const char *name, ptxi_stem stem,
                              const ptx_variable *variable, ptx_statement *position,
                              ptx_function *owner) {
    ptx_variable ours;
    if (!ptxi_require(b, variable && ptxi_copy_sized(&ours, sizeof ours, variable), ARGUMENT,
                      "a ptx_variable must start as PTX_INIT(ptx_variable)") ||
        !ptxi_require(b, !fault_of(&ours), ARGUMENT, "a variable needs %s", fault_of(&ours)) ||
        !ptxi_require(b, name || !ours.is_range, ARGUMENT, "a range needs a name"))
        return PTXI_NO_VALUE;
    ptx_value initializer = ptx_operand_value(b, ours.initializer);
    ours.initializer = NULL;
    ours.dimensions = keep_numbers(b, ours.dimensions, ours.rank);
    ours.unified = keep_numbers(b, ours.unified, 2);
    ptxi_name *interned = ptxi_name_or_fresh(b, name, stem);
    if (b->stopped)
        return PTXI_NO_VALUE;
    ptx_symbol *symbol =
        ptxi_adopt(b, ptxi_variable_new(b->module, interned, b->place, &ours), stem);
    ptx_value value = ptxi_build_declaration(b, symbol, PTX_STATEMENT_VARIABLE, position, owner);
    if (ptxi_is_value(initializer))
        ptx_set_initializer(b, value, initializer);
    return value;
}

ptx_value ptx_declare_variable(ptx_builder *b, const char *name, const ptx_variable *variable) {
    if (!ptxi_is_live(b))
        return PTXI_NO_VALUE;
    return ptxi_build_variable(b, name, PTXI_STEM_VARIABLE, variable, b->cursor.before,
                               b->cursor.function);
}

ptx_value ptx_declare_global(ptx_builder *b, const char *name, const ptx_variable *variable) {
    if (!ptxi_is_live(b))
        return PTXI_NO_VALUE;
    return ptxi_build_variable(b, name, PTXI_STEM_VARIABLE, variable, ptxi_module_position(b),
                               NULL);
}

static ptx_value declare_array(ptx_builder *b, const char *name, ptx_variable array,
                               uint64_t length, ptx_statement *position, ptx_function *owner) {
    ptx_modifier meant = array.type;
    array.size = sizeof array;
    array.type = ptxi_storage_type(meant);
    array.rank = 1;
    array.dimensions = &length;
    ptx_value value = ptxi_build_variable(b, name, PTXI_STEM_VARIABLE, &array, position, owner);
    ptxi_mean_type(b, ptxi_value_symbol(b, value), meant);
    return value;
}

ptx_value ptx_declare_array(ptx_builder *b, const char *name, ptx_modifier space, ptx_modifier type,
                            uint64_t length, uint32_t align) {
    ptx_variable array = {.space = space, .type = type, .align = align};
    if (!ptxi_is_live(b))
        return PTXI_NO_VALUE;
    if (space == PTX_SHARED && length == PTX_UNSIZED)
        array.linkage = PTX_LINKAGE_EXTERN;
    if (space == PTX_GLOBAL || space == PTX_CONST || space == PTX_SHARED)
        return declare_array(b, name, array, length, ptxi_module_position(b), NULL);
    return declare_array(b, name, array, length, b->cursor.before, b->cursor.function);
}

ptx_value ptx_declare_shared(ptx_builder *b, const char *name, ptx_modifier type, uint64_t length,
                             uint32_t align) {
    if (!ptxi_in_function(b, "ptx_declare_shared") ||
        !ptxi_require(b, length != PTX_UNSIZED, ARGUMENT,
                      "dynamic shared memory is the module's: use ptx_declare_array"))
        return PTXI_NO_VALUE;
    ptx_statement *position = b->cursor.function->body.end.next;
    while (position != b->cursor.before && position->kind == PTX_STATEMENT_VARIABLE)
        position = position->next;
    return declare_array(b, name, (ptx_variable){.space = PTX_SHARED, .type = type, .align = align},
                         length, position, b->cursor.function);
}

void ptx_set_initializer(ptx_builder *b, ptx_value variable, ptx_value initializer) {
    ptx_symbol *symbol = ptxi_value_symbol(b, variable);
    ptx_operand operand;
    if (!ptxi_require(b, ptx_symbol_variable(symbol), VALUE,
                      "ptx_set_initializer needs a variable of this builder") ||
        !ptxi_operand_of(b, initializer, "initializer", 1, &operand) ||
        !ptxi_require(b, ptxi_fits_initializer(&operand), ARGUMENT,
                      "the value for %s cannot be written in an initializer", ptxi_name_of(symbol)))
        return;
    ptx_modifier type = ptxi_meant_type(b, symbol);
    ptxi_change_symbol(b, symbol);
    ptxi_type_initializer(b, &operand, type);
    if (type == PTX_F16 || type == PTX_F16X2) {
        symbol->variable->type = ptxi_memory_type(type);
        ptxi_mean_type(b, symbol, type);
    }
    symbol->variable->initializer = ptxi_arena_copy(&b->module->arena, &operand, sizeof operand);
    (void)ptxi_allocated(b, symbol->variable->initializer);
}

ptx_value ptx_new_label(ptx_builder *b, const char *name) {
    ptxi_name *interned = ptxi_is_live(b) ? ptxi_name_or_fresh(b, name, PTXI_STEM_LABEL) : NULL;
    if (!interned)
        return PTXI_NO_VALUE;
    ptx_symbol *label = ptxi_symbol_new(b->module, PTX_SYMBOL_LABEL, interned, b->place);
    return ptxi_name_value(b, ptxi_adopt(b, label, PTXI_STEM_LABEL), 0);
}

ptx_symbol *ptxi_unplaced_label(ptx_builder *b, ptx_value label) {
    ptx_symbol *symbol = ptxi_value_symbol(b, label);
    if (!ptxi_require(b, ptx_symbol_kind_of(symbol) == PTX_SYMBOL_LABEL, VALUE,
                      "only a label of this builder can be placed"))
        return NULL;
    if (!symbol->statement || ptxi_is_removed(symbol->statement))
        return symbol;
    ptxi_refuse(b, LABEL, "this label has been placed already");
    ptxi_note(&b->report, ptxi_statement_span(symbol->statement), "it was placed here");
    return NULL;
}

void ptx_emit_label(ptx_builder *b, ptx_value label) {
    if (ptxi_is_unguarded(b))
        (void)ptxi_build_declaration(b, ptxi_unplaced_label(b, label), PTX_STATEMENT_LABEL,
                                     b->cursor.before, b->cursor.function);
}
