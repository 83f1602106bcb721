/* Fresh registers. Each function gets one range for each type, which grows as they are made. */
#include "builder/value.h"

typedef struct ptxi_registers {
    UT_hash_handle hh;
    ptx_function *function;
    ptx_symbol *ranges[PTXI_REGISTER_TYPES];
} ptxi_registers;

static ptxi_registers *registers_of(ptx_builder *b, ptx_function *function) {
    ptxi_arena *table_arena = b->working;
    ptxi_registers *registers = NULL;
    HASH_FIND_PTR(b->registers, &function, registers);
    if (registers)
        return registers;
    registers = PTXI_NEW(table_arena, ptxi_registers);
    if (!ptxi_allocated(b, registers))
        return NULL;
    registers->function = function;
    HASH_ADD_PTR(b->registers, function, registers);
    return ptxi_allocated(b, PTXI_WAS_ADDED(registers)) ? registers : NULL;
}

static ptx_symbol *new_range(ptx_builder *b, ptx_modifier type) {
    ptx_variable range = {.space = PTX_REG, .type = ptxi_storage_type(type), .is_range = true};
    ptxi_name *name = ptxi_name_or_fresh(b, NULL, type);
    ptx_symbol *symbol = ptxi_adopt(b, ptxi_variable_new(b->module, name, 0, &range), type);
    if (symbol)
        symbol->owner = b->cursor.function;
    ptxi_mean_type(b, symbol, type);
    return symbol;
}

static ptx_symbol *find_range(ptx_builder *b, ptx_modifier type) {
    if (!ptxi_in_function(b, "a fresh register") ||
        !ptxi_require(b, type, ARGUMENT, "a register needs a type, such as PTX_F32"))
        return NULL;
    if (!b->cursor.registers)
        b->cursor.registers = registers_of(b, b->cursor.function);
    if (!b->cursor.registers)
        return NULL;
    ptx_symbol **range = &b->cursor.registers->ranges[type];
    if (!*range)
        *range = new_range(b, type);
    return *range;
}

ptx_value ptx_new_register(ptx_builder *b, ptx_modifier type) {
    bool is_known = ptxi_is_live(b) && b->cursor.registers &&
                    (unsigned)type < PTXI_REGISTER_TYPES && b->cursor.registers->ranges[type];
    ptx_symbol *range = PTXI_LIKELY(is_known) ? b->cursor.registers->ranges[type]
                                              : find_range(b, type == PTX_BF16 || type == PTX_BF16X2
                                                                  ? type
                                                                  : ptxi_storage_type(type));
    return range ? ptxi_name_value(b, range, range->variable->range++) : PTXI_NO_VALUE;
}

void ptxi_declare_fresh_registers(ptx_builder *b) {
    for (ptxi_registers *registers = b->registers; registers; registers = registers->hh.next) {
        ptx_function *function = registers->function;
        ptx_statement *first = function->body.end.next;
        for (size_t type = 0; type < PTXI_REGISTER_TYPES && function->has_body; type++) {
            if (!registers->ranges[type])
                continue;
            (void)ptxi_build_declaration(b, registers->ranges[type], PTX_STATEMENT_VARIABLE, first,
                                         function);
            if (first->kind == PTX_STATEMENT_INSTRUCTION)
                first->flags |= PTXI_BLANK_BEFORE;
        }
    }
}
