/* Turns operands into places in the frame or among the constants. What is neither a register nor a
 * constant, such as %tid.x or the address of a local variable, is first computed into a temporary.
 */
#include "execute/lower/lower.h"
#include "execute/vector/vector.h"
#include "isa/tables.h"
#include "sema/call.h"
#include "sema/types.h"

enum {
    /* A temporary has separate room for each width, as slots do. The first is for results that are
     * thrown away. */
    TEMPORARY_BYTES = 2 * PTXI_NARROW_BYTES + 2 * PTXI_WIDE_BYTES,
    MOST_ARGS = 2 * PTXI_MAX_FORM_OPERANDS
};

typedef struct ptxi_constant_entry {
    UT_hash_handle hh;
    uint64_t key[2]; /* The value, and the bytes of its register. */
    uint32_t at;
} constant_entry;

static void fill_lanes(char *lanes, uint64_t value, uint32_t bytes) {
    size_t width = bytes > PTXI_NARROW_BYTES ? sizeof(uint64_t) : sizeof(uint32_t);
    size_t count = bytes < PTXI_NARROW_BYTES ? 1 : PTXI_LANES;
    value = count == 1 ? -value : value;
    memset(lanes, 0, bytes < PTXI_NARROW_BYTES ? PTXI_NARROW_BYTES : bytes);
    for (size_t lane = 0; lane < count; lane++)
        memcpy(lanes + lane * width, &value, width);
}

static ptxi_ref constant_ref(ptxi_lowering *l, uint64_t value, unsigned bits) {
    ptxi_arena *table_arena = &l->work.arena;
    uint32_t bytes = ptxi_register_bytes(bits);
    size_t room = bytes < PTXI_NARROW_BYTES ? PTXI_NARROW_BYTES : bytes;
    uint64_t key[2] = {ptxi_low_bits(value, bits), bytes};
    constant_entry *entry = NULL;
    HASH_FIND(hh, l->constant_index, key, sizeof key, entry);
    if (!entry && l->constants.count < INT32_MAX &&
        PTXI_RESERVE(&l->work.growing, &l->constants, room) &&
        (entry = PTXI_TAKE(&l->work, 1, constant_entry))) {
        *entry = (constant_entry){.key = {key[0], key[1]}, .at = (uint32_t)l->constants.count};
        fill_lanes(l->constants.items + entry->at, key[0], bytes);
        l->constants.count += room;
        HASH_ADD(hh, l->constant_index, key, sizeof key, entry);
    }
    l->work.failed |= !entry || !PTXI_WAS_ADDED(entry);
    return (ptxi_ref){.at = (entry ? entry->at : 0) | PTXI_IN_CONSTANTS, .bits = (uint8_t)bits};
}

static ptxi_ref temporary_at(ptxi_emitter *e, uint32_t index, unsigned bits) {
    uint32_t start = e->temporaries_at + index * TEMPORARY_BYTES;
    if (start + TEMPORARY_BYTES > e->routine->frame_bytes)
        e->routine->frame_bytes = start + TEMPORARY_BYTES;
    return (ptxi_ref){.at = start + ((bits > 1) + (bits > 32)) * PTXI_NARROW_BYTES,
                      .bits = (uint8_t)bits};
}

ptxi_ref ptxi_register_ref(const ptxi_emitter *e, const ptx_symbol *symbol, uint32_t index) {
    uint32_t reg = ptxi_find_number(&e->flow.registers, (ptxi_symbol_item){symbol, index});
    return (ptxi_ref){.at = reg == PTXI_NONE ? 0 : e->slots[reg],
                      .bits = (uint8_t)ptx_type_bits(symbol->variable->type)};
}

/* Emits `temporary = f(sources, offset)`. */
static ptxi_ref compute(ptxi_emitter *e, const ptxi_semantics *semantics, unsigned bits,
                        const ptxi_ref *sources, uint32_t count, int64_t offset) {
    ptxi_ref result = temporary_at(e, ++e->temporary_count, bits);
    ptxi_decoded *decoded = ptxi_new_decoded(e, semantics);
    ptxi_arg *args = PTXI_KEEP(e->lowering, count + 1, ptxi_arg);
    ptxi_ref *refs = PTXI_KEEP(e->lowering, count + 1, ptxi_ref);
    if (ptxi_has_failed(e))
        return result;
    for (uint32_t i = 0; i <= count; i++) {
        refs[i] = i ? sources[i - 1] : result;
        args[i] = (ptxi_arg){.name = "",
                             .refs = &refs[i],
                             .count = 1,
                             .access = i ? PTX_ACCESS_READ : PTX_ACCESS_WRITE};
    }
    decoded->args = args;
    decoded->arg_count = count + 1;
    ptxi_op *op = ptxi_emit_op(e, decoded);
    if (!op)
        return result;
    const ptxi_machine *machine = e->lowering->image->machine;
    op->offset = offset;
    ptxi_handler *vector = machine->options.portable ? NULL : machine->vectors->choose_step(op);
    op->body = vector ? vector : op->body;
    return result;
}

/* base + index * scale + offset */
static ptxi_ref sum(ptxi_emitter *e, unsigned bits, ptxi_ref base, const ptxi_ref *index,
                    uint64_t scale, int64_t offset) {
    ptxi_ref sources[] = {base, index ? *index : base,
                          index ? constant_ref(e->lowering, scale, 64) : base};
    return compute(e, &ptxi_runs_sum, bits, sources, index ? 3 : 1, offset);
}

/* An address as a base and an offset, within a space. */
typedef struct location {
    ptxi_ref base;
    int64_t offset;
    ptxi_space space;
} location;

static location locate_symbol(ptxi_emitter *e, const ptx_operand *name, unsigned bits) {
    ptxi_lowering *l = e->lowering;
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    ptxi_home home = symbol ? ptxi_home_of(l->image, symbol, name->index) : (ptxi_home){0};
    int64_t offset = (int64_t)(home.address + (uint64_t)ptxi_offset_of(name));
    if (home.space == PTXI_LOCAL)
        return (location){{.at = PTXI_STACK_BASE_AT, .bits = 32}, offset, PTXI_LOCAL};
    if (home.space != PTXI_SHARED)
        return (location){constant_ref(l, 0, 64), offset, home.space};
    ptxi_symbol_item item = {ptx_symbol_definition(symbol), name->index};
    uint32_t number = ptxi_give_number(&l->work, &l->shared, item);
    return (location){compute(e, &ptxi_runs_shared_address, bits, NULL, 0, number), offset,
                      PTXI_SHARED};
}

static ptxi_ref special_ref(ptxi_emitter *e, const ptx_symbol *symbol, unsigned element) {
    unsigned length = 0;
    unsigned bits = ptx_type_bits(ptxi_register_type(symbol, &length));
    e->lowering->image->uses_reserved_shared |=
        symbol->special >= PTX_SREG_RESERVED_SMEM_OFFSET_BEGIN &&
        symbol->special <= PTX_SREG_RESERVED_SMEM_OFFSET_1;
    return compute(e, &ptxi_runs_special, bits, NULL, 0, 4 * (int64_t)symbol->special + element);
}

static bool is_register(const ptx_operand *operand) {
    unsigned length = 0;
    return ptxi_has_symbol(operand) && ptxi_symbol_of(operand) &&
           ptxi_register_type(ptxi_symbol_of(operand), &length);
}

/* A register, special or not, without its offset. `element` is for a vector that is named whole. */
static ptxi_ref named_ref(ptxi_emitter *e, const ptx_operand *name, unsigned element) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    ptx_selector selector = ptxi_selector_of(name);
    bool is_component = PTX_SELECTOR_UNIT(selector) == PTX_SELECT_COMPONENT;
    unsigned length = 0;
    ptxi_register_type(symbol, &length);
    element = (is_component ? PTX_SELECTOR_DIGITS(selector) : element) % (length ? length : 1);
    ptxi_ref ref = symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER
                       ? special_ref(e, symbol, element)
                       : ptxi_register_ref(e, symbol, name->index);
    if (symbol->kind != PTX_SYMBOL_SPECIAL_REGISTER)
        ref.at += element * ptxi_register_bytes(ref.bits);
    ref.flags = name->flags & (PTX_FLAG_NOT | PTX_FLAG_MINUS);
    ref.selector = is_component ? 0 : selector;
    return ref;
}

static location locate(ptxi_emitter *e, const ptx_operand *operand, unsigned bits) {
    if (is_register(operand))
        return (location){named_ref(e, operand, 0), ptxi_offset_of(operand), PTXI_GENERIC};
    if (operand->kind != PTX_OPERAND_ELEMENT)
        return locate_symbol(e, operand, bits);
    const ptx_operand *index = &operand->items[1];
    const ptx_variable *array = ptx_symbol_variable(ptx_operand_symbol(operand->items));
    uint64_t scale =
        array ? (uint64_t)ptx_type_bits(array->type) / 8 * (array->vector ? array->vector : 1) : 1;
    location start = locate_symbol(e, operand->items, bits);
    start.offset =
        (int64_t)((uint64_t)start.offset + scale * (ptxi_is_literal(index)
                                                        ? ptxi_bits_of(index)
                                                        : (uint64_t)ptx_operand_offset(index)));
    if (is_register(index)) {
        ptxi_ref position = named_ref(e, index, 0);
        unsigned length = 0;
        /* The sum extends an index by its sign, so a narrow one that has none is widened first. */
        if (position.bits < 32 &&
            !ptx_type_is_signed(ptxi_register_type(ptxi_symbol_of(index), &length)))
            position = sum(e, 32, position, NULL, 0, 0);
        start.base = sum(e, bits, start.base, &position, scale, 0);
    }
    return start;
}

static ptxi_ref value_ref(ptxi_emitter *e, const ptx_operand *operand, ptx_modifier type,
                          unsigned element) {
    unsigned bits = ptx_type_bits(type) ? ptx_type_bits(type) : 64;
    bits = bits > 1 && bits < 8 ? 32 : bits;
    if (operand->kind == PTX_OPERAND_SINK)
        return temporary_at(e, 0, bits);
    if (ptxi_is_literal(operand)) {
        ptxi_ref literal = constant_ref(
            e->lowering, ptxi_literal_as(operand->kind, ptxi_bits_of(operand), type), bits);
        literal.flags = operand->flags & PTX_FLAG_NOT;
        return literal;
    }
    if (is_register(operand) && !ptxi_offset_of(operand))
        return named_ref(e, operand, element);
    if (!ptxi_has_symbol(operand) && operand->kind != PTX_OPERAND_ELEMENT)
        return constant_ref(e->lowering, 0, bits);
    location at = locate(e, operand, bits);
    if (at.base.at & PTXI_IN_CONSTANTS)
        return constant_ref(e->lowering, (uint64_t)at.offset, bits);
    return !at.offset && at.base.bits == bits ? at.base : sum(e, bits, at.base, NULL, 0, at.offset);
}

static ptxi_space space_named(ptx_modifier space) {
    switch (ptxi_base_space(space)) {
    case PTX_GLOBAL:
        return PTXI_GLOBAL;
    case PTX_SHARED:
        return space == PTX_SHARED_CLUSTER ? PTXI_CLUSTER : PTXI_SHARED;
    case PTX_LOCAL:
        return PTXI_LOCAL;
    case PTX_CONST:
        return PTXI_CONST;
    case PTX_PARAM:
        return PTXI_PARAM;
    default:
        return PTXI_GENERIC;
    }
}

typedef struct arg_list {
    ptxi_arg items[MOST_ARGS];
    uint32_t count;
} arg_list;

static void lower_address(ptxi_emitter *e, ptxi_arg *arg, ptxi_ref *ref,
                          const ptxi_expectation *expected) {
    location at = locate(e, arg->operand, 32 + 32 * (arg->operand->kind == PTX_OPERAND_ELEMENT));
    ptxi_space written = space_named(expected->space);
    *ref = at.base;
    arg->offset = at.offset;
    arg->space = (uint8_t)(at.space && written != PTXI_CLUSTER ? at.space : written);
    arg->is_address = true;
}

static void add_arg(ptxi_emitter *e, arg_list *list, const char *name, const ptx_operand *operand,
                    const ptxi_expectation *expected, ptx_modifier type) {
    unsigned length = 0;
    if (operand->kind == PTX_OPERAND_NAME)
        ptxi_name_type(operand, &length);
    bool has_braces = operand->kind == PTX_OPERAND_VECTOR;
    uint32_t count = has_braces ? operand->count : length ? length : 1;
    ptxi_ref *refs = PTXI_KEEP(e->lowering, count, ptxi_ref);
    if (!refs || list->count == MOST_ARGS)
        return;
    ptxi_arg *arg = &list->items[list->count++];
    *arg = (ptxi_arg){name,
                      operand,
                      refs,
                      .count = (uint16_t)count,
                      .type = (uint16_t)type,
                      .access = expected->spec->access};
    if (expected->spec->shape == PTXI_SHAPE_ADDRESS)
        lower_address(e, arg, refs, expected);
    for (uint32_t i = 0; i < count && !arg->is_address; i++)
        refs[i] =
            has_braces ? value_ref(e, &operand->items[i], type, 0) : value_ref(e, operand, type, i);
}

// NOLINTNEXTLINE(misc-no-recursion): a tuple holds no other.
static void lower_operand(ptxi_emitter *e, arg_list *list, const ptx_operand *operand,
                          const ptxi_expectation *expected) {
    const char *name = ptxi_text(expected->spec->name);
    if (expected->items) {
        const ptx_operand *items = ptxi_has_items(operand) ? operand->items : operand;
        for (uint32_t i = 0; i < expected->length; i++)
            lower_operand(e, list, &items[i], &expected->items[i]);
    } else if (operand->kind == PTX_OPERAND_PAIR) {
        add_arg(e, list, name, &operand->items[0], expected, expected->type);
        add_arg(e, list, "|", &operand->items[1], expected, PTX_PRED);
    } else if (expected->spec->shape <= PTXI_SHAPE_ADDRESS) {
        add_arg(e, list, name, operand, expected, expected->type);
    }
}

static void keep_args(ptxi_emitter *e, const arg_list *list, ptxi_decoded *decoded) {
    ptxi_arg *args = PTXI_KEEP(e->lowering, list->count + 1, ptxi_arg);
    if (args)
        memcpy(args, list->items, list->count * sizeof *args);
    decoded->args = args;
    decoded->arg_count = args ? list->count : 0;
}

void ptxi_lower_operands(ptxi_emitter *e, const ptxi_signature *signature, ptxi_decoded *decoded) {
    arg_list list;
    list.count = 0;
    for (size_t i = 0; i < signature->count; i++)
        lower_operand(e, &list, &ptxi_operands(e->statement)[i], &signature->operands[i]);
    keep_args(e, &list, decoded);
}

/* ---- Calls ---- */

static ptxi_call_slot variable_slot(ptxi_emitter *e, const ptx_symbol *symbol, uint32_t index) {
    const ptx_variable *variable = symbol->variable;
    uint32_t length = variable->vector ? variable->vector : 1;
    if (variable->space != PTX_REG)
        return (ptxi_call_slot){
            .offset = (uint32_t)ptxi_home_of(e->lowering->image, symbol, index).address,
            .bytes = (uint32_t)ptxi_storage_bytes(variable),
            .length = 1};
    ptxi_ref ref = ptxi_register_ref(e, symbol, index);
    uint32_t bytes = (ref.bits + 7U) / 8;
    if (!ref.at) /* No instruction names it. */
        return (ptxi_call_slot){temporary_at(e, 0, ref.bits), 0, bytes, 1};
    return (ptxi_call_slot){ref, 0, bytes * length, length};
}

ptxi_call_slots ptxi_lower_formals(ptxi_emitter *e, const ptxi_list *list) {
    ptxi_call_slot *slots = PTXI_KEEP(e->lowering, ptxi_count_parameters(list) + 1, ptxi_call_slot);
    uint32_t count = 0;
    PTXI_EACH_PARAMETER (symbol, list)
        if (slots)
            slots[count++] = variable_slot(e, symbol, 0);
    return (ptxi_call_slots){slots, count};
}

static ptxi_call_slot actual_slot(ptxi_emitter *e, const ptx_operand *operand,
                                  const ptx_symbol *formal) {
    const ptx_symbol *symbol = ptxi_named(operand);
    bool is_plain = symbol && !ptxi_selector_of(operand) && !ptxi_offset_of(operand) &&
                    !(operand->flags & PTX_FLAG_NOT);
    if (is_plain && (ptxi_space_of(symbol) == PTX_REG ||
                     ptxi_home_of(e->lowering->image, symbol, 0).space == PTXI_LOCAL))
        return variable_slot(e, symbol, operand->index);
    ptxi_ref ref = value_ref(e, operand, formal ? formal->variable->type : PTX_B64, 0);
    return (ptxi_call_slot){ref, 0, (ref.bits + 7U) / 8, 1};
}

static ptxi_call_slots lower_actuals(ptxi_emitter *e, const ptx_operand *list,
                                     const ptxi_list *formals) {
    uint32_t count = list ? list->count : 0;
    ptxi_call_slot *slots = PTXI_KEEP(e->lowering, count + 1, ptxi_call_slot);
    const ptx_symbol *formal = formals ? ptxi_first_parameter(formals) : NULL;
    for (uint32_t i = 0; slots && i < count; i++) {
        slots[i] = actual_slot(e, &list->items[i], formal);
        formal = formal ? ptxi_next_parameter(formal) : NULL;
    }
    return (ptxi_call_slots){slots, slots ? count : 0};
}

/* What gives literals their types: the callee, a prototype, or the first of a list of targets. */
static const ptx_function *pattern_of(ptxi_call call) {
    const ptx_symbol *symbol = ptx_operand_symbol(call.targets ? call.targets : call.callee);
    if (ptx_symbol_kind_of(symbol) == PTX_SYMBOL_CALL_TARGETS)
        symbol = ptx_operand_symbol(ptx_statement_operand(symbol->statement, 1));
    else if (ptx_symbol_variable(symbol))
        symbol = ptx_operand_symbol(
            ptx_operand_item(ptx_symbol_definition(symbol)->variable->initializer, 0));
    return ptx_symbol_function(symbol);
}

void ptxi_lower_call(ptxi_emitter *e, ptxi_decoded *decoded) {
    ptxi_call call = ptxi_call_of(e->statement);
    const ptx_function *pattern = pattern_of(call);
    const ptx_function *callee = ptxi_called_function(e->statement);
    ptxi_call_site *site = PTXI_KEEP(e->lowering, 1, ptxi_call_site);
    ptxi_arg *pointer = PTXI_KEEP(e->lowering, 1, ptxi_arg);
    ptxi_ref *ref = PTXI_KEEP(e->lowering, 1, ptxi_ref);
    if (ptxi_has_failed(e))
        return;
    site->callee = callee ? ptxi_routine_of(e->lowering->image, callee->symbol) : NULL;
    site->arguments = lower_actuals(e, call.arguments, pattern ? &pattern->parameters : NULL);
    site->results = lower_actuals(e, call.results, pattern ? &pattern->results : NULL);
    *ref = value_ref(e, call.callee, PTX_U64, 0);
    *pointer = (ptxi_arg){"function", call.callee, ref, .count = 1, .access = PTX_ACCESS_READ};
    decoded->args = pointer;
    decoded->arg_count = 1;
    decoded->detail = site;
}
