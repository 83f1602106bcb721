/* Where variables lie, and their first values. */
#include "execute/lower/lower.h"
#include "isa/formats.h"
#include "sema/types.h"

typedef PTXI_ARRAY(const ptx_symbol *) symbols;
typedef PTXI_ARRAY(ptxi_placed) placed_list;

void ptxi_set_home(ptxi_lowering *l, const ptx_symbol *symbol, ptxi_space space, uint64_t address) {
    ptxi_home *home = ptxi_symbol_map_item(&l->image->places, symbol);
    l->work.failed |= !home;
    if (home)
        *home = (ptxi_home){address, space};
}

/* From one item of a range such as `.local .u32 a<4>` to the next. */
static uint64_t item_stride(const ptx_variable *variable) {
    uint64_t end = ptxi_storage_bytes(variable);
    return ptxi_place_bytes(&end, 0, ptxi_effective_alignment(variable));
}

static uint64_t total_bytes(const ptx_variable *variable) {
    uint64_t bytes = 0;
    if (!variable->is_range)
        return ptxi_storage_bytes(variable);
    return __builtin_mul_overflow(item_stride(variable), variable->range, &bytes) ? UINT64_MAX
                                                                                  : bytes;
}

ptxi_home ptxi_home_of(const ptxi_image *image, const ptx_symbol *symbol, uint32_t index) {
    symbol = ptx_symbol_definition(symbol);
    if (symbol->kind == PTX_SYMBOL_FUNCTION && symbol->function->alias &&
        !symbol->function->has_body)
        symbol = ptx_symbol_definition(
            ptx_operand_symbol(ptx_statement_operand(symbol->function->alias, 1)));
    const ptxi_home *known = symbol ? ptxi_symbol_map_find(&image->places, symbol) : NULL;
    ptxi_home home = known ? *known : (ptxi_home){0};
    if (symbol && ptxi_space_of(symbol) == PTX_SHARED)
        home.space = PTXI_SHARED;
    else if (symbol && ptxi_is_range(symbol))
        home.address += index * item_stride(symbol->variable);
    return home;
}

static void refuse_size(ptxi_lowering *l, const ptx_symbol *symbol) {
    if (!l->report.error_count)
        ptxi_error(&l->report, ptxi_symbol_span(symbol), PTXI_CODE_UNSUPPORTED,
                   "%s is too large, or too strictly aligned, for the CPU device",
                   ptxi_name_of(symbol));
}

/* Puts a variable at the next place from *end that suits it, and leaves `gap` bytes after it. */
static uint32_t place(ptxi_lowering *l, placed_list *list, uint64_t *end, const ptx_symbol *symbol,
                      uint32_t gap) {
    uint64_t bytes = total_bytes(symbol->variable);
    uint64_t offset = ptxi_place_bytes(end, bytes, ptxi_effective_alignment(symbol->variable));
    if (*end > INT32_MAX)
        refuse_size(l, symbol);
    ptxi_place_bytes(end, gap, 1);
    if (list)
        (void)PTXI_ADD(&l->work, list, (ptxi_placed){symbol, (uint32_t)offset, (uint32_t)bytes, 0});
    return (uint32_t)offset;
}

static ptxi_placement keep_placement(ptxi_lowering *l, const placed_list *list, uint64_t end) {
    ptxi_placed *items = list->count ? PTXI_KEEP(l, list->count, ptxi_placed) : NULL;
    if (items)
        memcpy(items, list->items, list->count * sizeof *items);
    return (ptxi_placement){items, items ? (uint32_t)list->count : 0, (uint32_t)end};
}

/* ---- Initializers ---- */

uint64_t ptxi_literal_as(ptx_operand_kind kind, uint64_t bits, ptx_modifier type) {
    if (type == PTX_PRED)
        return bits != 0;
    if (kind != PTX_OPERAND_FLOAT64 || ptx_type_bits(type) != 32)
        return ptxi_low_bits(bits, type ? ptx_type_bits(type) : 64);
    return ptxi_encode(ptxi_format_of(PTX_F32), ptxi_as_double(bits), (ptxi_rounding){0});
}

static uint64_t address_in_initializer(const ptxi_image *image, const ptx_operand *name) {
    ptxi_home home = ptxi_home_of(image, ptxi_symbol_of(name), name->index);
    bool is_generic =
        name->kind == PTX_OPERAND_GENERIC || ptx_module_version(image->module) < PTX_ISA(3, 1);
    return (is_generic ? ptxi_window_of(home.space) : 0) + home.address +
           (uint64_t)ptxi_offset_of(name);
}

static uint64_t element_value(const ptxi_image *image, const ptx_operand *element,
                              ptx_modifier type) {
    uint64_t mask = element->kind == PTX_OPERAND_MASK ? ptx_operand_bits(element->items) : 0;
    const ptx_operand *value = mask ? &element->items[1] : element;
    uint64_t bits = ptxi_has_symbol(value) ? address_in_initializer(image, value)
                                           : ptxi_literal_as(value->kind, ptx_operand_bits(value),
                                                             mask ? PTX_U64 : type);
    return mask ? (bits & mask) >> __builtin_ctzll(mask) : bits;
}

static void store_element(uint8_t *bytes, uint64_t room, uint64_t value, ptx_modifier type) {
    uint64_t size = ptx_type_bits(type) / 8;
    size = size < sizeof value ? size : sizeof value;
    memcpy(bytes, &value, size <= room ? size : 0);
}

/* The bytes of each item in the braces at a depth, from 0 for the outermost. */
static uint64_t item_bytes(const ptx_variable *variable, size_t depth) {
    uint64_t bytes = ptx_type_bits(variable->type) / 8;
    bytes *= variable->vector && depth < variable->rank ? variable->vector : 1;
    for (size_t i = depth + 1; i < variable->rank; i++)
        bytes *= variable->dimensions[i];
    return bytes;
}

// NOLINTNEXTLINE(misc-no-recursion): PTX_MAX_INITIALIZER_NESTING bounds it.
static void initialize(const ptxi_image *image, const ptx_variable *variable,
                       const ptx_operand *value, size_t depth, uint8_t *bytes, uint64_t room) {
    bool is_packed = value->kind == PTX_OPERAND_PACKED;
    if (!is_packed && value->kind != PTX_OPERAND_VECTOR) {
        store_element(bytes, room, element_value(image, value, variable->type), variable->type);
        return;
    }
    uint64_t stride = item_bytes(variable, depth);
    for (uint64_t i = 0, at = 0; i < value->count && at < room; i++, at += stride)
        if (is_packed)
            store_element(bytes + at, room - at,
                          ptxi_literal_as(value->packed->kind, ptx_operand_packed_bits(value, i),
                                          variable->type),
                          variable->type);
        else
            initialize(image, variable, &value->items[i], depth + 1, bytes + at, room - at);
}

/* ---- .global and .const ---- */

// NOLINTNEXTLINE(misc-no-recursion): a func inside a body has no body of its own.
static void list_statics(ptxi_lowering *l, const ptxi_list *list, symbols *found) {
    PTXI_EACH_STATEMENT (statement, list) {
        const ptx_symbol *symbol =
            statement->kind == PTX_STATEMENT_VARIABLE ? statement->symbol : NULL;
        ptx_modifier space = symbol ? ptxi_space_of(symbol) : PTX_MODIFIER_NONE;
        if (statement->kind == PTX_STATEMENT_FUNCTION)
            list_statics(l, &statement->symbol->function->body, found);
        else if ((space == PTX_GLOBAL || space == PTX_CONST) &&
                 ptx_symbol_definition(symbol) == symbol && ptxi_is_definition(symbol) &&
                 total_bytes(symbol->variable))
            (void)PTXI_ADD(&l->work, found, symbol);
    }
}

static uint64_t allocate(ptxi_lowering *l, uint64_t size, const ptx_symbol *variable) {
    ptxi_machine *machine = l->image->machine;
    uint64_t address = 0;
    if (PTXI_RESERVE(&machine->allocator, &l->image->allocations, 1))
        address = ptxi_allocate_global(&machine->memory, size, PTXI_FROM_MODULE, variable).address;
    if (address)
        l->image->allocations.items[l->image->allocations.count++] = address;
    l->work.failed |= !address;
    return address;
}

static void place_statics(ptxi_lowering *l, const symbols *statics) {
    placed_list constants = {0};
    uint64_t end = 0;
    for (size_t i = 0; i < statics->count && !l->work.failed; i++) {
        const ptx_symbol *symbol = statics->items[i];
        if (ptxi_space_of(symbol) == PTX_GLOBAL) {
            ptxi_set_home(l, symbol, PTXI_GLOBAL,
                          allocate(l, total_bytes(symbol->variable), symbol));
            continue;
        }
        uint32_t gap = end < PTXI_CONST_START ? PTXI_RED_ZONE : 0;
        ptxi_set_home(l, symbol, PTXI_CONST,
                      PTXI_CONST_START + place(l, &constants, &end, symbol, gap));
        if (end > PTXI_PARAM_START - 2 * PTXI_CONST_START)
            refuse_size(l, symbol);
    }
    l->image->const_variables = keep_placement(l, &constants, end);
    if (end && !l->report.error_count)
        l->image->const_bank = allocate(l, end, NULL);
}

void ptxi_create_variables(ptxi_lowering *l) {
    const ptxi_image *image = l->image;
    symbols statics = {0};
    list_statics(l, &image->module->statements, &statics);
    place_statics(l, &statics);
    for (size_t i = 0; i < statics.count && !l->work.failed && !l->report.error_count; i++) {
        const ptx_variable *variable = statics.items[i]->variable;
        uint64_t address = ptxi_global_address(image, ptxi_home_of(image, statics.items[i], 0));
        ptxi_allocation memory = ptxi_allocation_at(&image->machine->memory, address);
        if (variable->initializer)
            initialize(image, variable, variable->initializer, 0,
                       memory.bytes + (address - memory.address), ptxi_storage_bytes(variable));
    }
}

/* ---- The stack ---- */

typedef struct stack_frame {
    ptxi_routine *routine;
    placed_list variables;
    uint64_t end;
} stack_frame;

static void place_on_stack(ptxi_lowering *l, stack_frame *frame, const ptx_symbol *symbol,
                           bool is_listed) {
    uint32_t alignment = ptxi_effective_alignment(symbol->variable);
    bool has_gap = ptxi_space_of(symbol) == PTX_LOCAL;
    ptxi_set_home(l, symbol, PTXI_LOCAL,
                  place(l, is_listed ? &frame->variables : NULL, &frame->end, symbol,
                        has_gap ? PTXI_RED_ZONE / 4 : 0));
    if (alignment > frame->routine->local_alignment)
        frame->routine->local_alignment = alignment;
}

static bool is_placed(const ptxi_lowering *l, const ptx_symbol *symbol) {
    return ptxi_home_of(l->image, symbol, 0).space != PTXI_GENERIC;
}

static void place_all(ptxi_lowering *l, stack_frame *frame, const ptxi_list *list,
                      ptx_modifier space, bool is_unsized) {
    PTXI_EACH_PARAMETER (symbol, list)
        if (ptxi_space_of(symbol) == space && ptxi_is_unsized(symbol->variable) == is_unsized)
            place_on_stack(l, frame, symbol, true);
}

/* Each call has its own block of .param variables, so those of different blocks share their room.
 */
static void place_call_variables(ptxi_lowering *l, stack_frame *frame) {
    PTXI_ARRAY(uint64_t) outer = {0};
    uint64_t greatest = frame->end;
    frame->routine->call_variables_at = (uint32_t)frame->end;
    PTXI_EACH_STATEMENT (statement, &frame->routine->function->body) {
        if (statement->kind == PTX_STATEMENT_OPEN)
            (void)PTXI_ADD(&l->work, &outer, frame->end);
        else if (statement->kind == PTX_STATEMENT_CLOSE && outer.count)
            frame->end = outer.items[--outer.count];
        else if (statement->kind == PTX_STATEMENT_VARIABLE &&
                 ptxi_space_of(statement->symbol) == PTX_PARAM && !is_placed(l, statement->symbol))
            place_on_stack(l, frame, statement->symbol, false);
        greatest = frame->end > greatest ? frame->end : greatest;
    }
    frame->end = greatest;
}

static void place_kernel_parameters(ptxi_lowering *l, ptxi_routine *kernel) {
    placed_list list = {0};
    ptxi_parameter_walk walk =
        ptxi_walk_inputs(kernel->function, ptx_module_version(l->image->module));
    while (ptxi_next_placed_parameter(&walk)) {
        uint32_t bytes = (uint32_t)ptxi_storage_bytes(walk.symbol->variable);
        (void)PTXI_ADD(&l->work, &list,
                       (ptxi_placed){walk.symbol, (uint32_t)walk.offset, bytes, 0});
        ptxi_set_home(l, walk.symbol, PTXI_PARAM, PTXI_PARAM_START + walk.offset);
    }
    kernel->kernel_parameters = keep_placement(l, &list, walk.end);
}

/* A func's unsized parameter goes last, since each call gives it another size. */
void ptxi_place_locals(ptxi_lowering *l, ptxi_routine *routine) {
    const ptx_function *function = routine->function;
    stack_frame frame = {.routine = routine};
    routine->local_alignment = 16;
    if (function->kind == PTX_FUNCTION_ENTRY) {
        place_kernel_parameters(l, routine);
    } else {
        place_all(l, &frame, &function->results, PTX_PARAM, false);
        place_all(l, &frame, &function->parameters, PTX_PARAM, false);
    }
    place_all(l, &frame, &function->body, PTX_LOCAL, false);
    place_call_variables(l, &frame);
    if (function->kind != PTX_FUNCTION_ENTRY)
        place_all(l, &frame, &function->parameters, PTX_PARAM, true);
    routine->locals =
        keep_placement(l, &frame.variables, frame.end + (frame.variables.count && !frame.end));
}

/* ---- Shared memory ---- */

/* Each variable keeps the offset that ptxas gives it, modulo `gap`, and so its alignment and its
 * banks. The gaps get narrower where a matrix descriptor could not otherwise reach the end. */
static void lay_out_kernel(ptxi_lowering *l, ptxi_routine *kernel,
                           const ptxi_footprints *footprints, ptxi_shared_layout layout) {
    placed_list list = {0};
    size_t count = footprints->reached.count;
    uint32_t gap = PTXI_SHARED_RESERVED;
    uint64_t room = PTXI_SHARED_LIMIT - PTXI_SHARED_RESERVED - l->image->machine->gpu.shared_bytes;
    uint64_t shift = PTXI_SHARED_RESERVED;
    for (size_t i = 0; i < count; i++) {
        const ptxi_node *node = footprints->reached.items[i].node;
        const ptx_variable *variable = node->symbol->variable;
        uint32_t alignment = ptxi_effective_alignment(variable);
        bool follows_dynamic =
            i && ptxi_is_unsized(footprints->reached.items[i - 1].node->symbol->variable);
        if (i && !follows_dynamic && shift + gap <= room)
            shift += gap;
        shift = ptxi_place_bytes(&shift, 0, alignment);
        ptxi_symbol_item item = {node->symbol,
                                 node->member == PTXI_WHOLE_SYMBOL ? 0 : node->member};
        (void)PTXI_ADD(&l->work, &list,
                       (ptxi_placed){node->symbol,
                                     (uint32_t)(shift + footprints->reached.items[i].offset),
                                     (uint32_t)ptxi_storage_bytes(variable),
                                     ptxi_give_number(&l->work, &l->shared, item)});
        if (shift + layout.bytes > PTXI_CONST_START / 2)
            refuse_size(l, node->symbol);
    }
    kernel->static_shared_bytes = (uint32_t)layout.bytes;
    kernel->shared = keep_placement(l, &list, shift + layout.bytes);
}

void ptxi_place_shared(ptxi_lowering *l) {
    ptxi_image *image = l->image;
    ptxi_graph graph;
    ptxi_footprints footprints;
    bool is_used = l->shared.names.count;
    if (is_used && !ptxi_graph_build(&graph, image->module, &l->work.arena)) {
        l->work.failed = true;
        return;
    }
    if (is_used)
        ptxi_footprints_init(&footprints, &graph, ptxi_is_shared_variable);
    for (ptxi_routine *kernel = image->routines; kernel < image->routines + image->routine_count;
         kernel++) {
        kernel->shared.end = PTXI_SHARED_RESERVED;
        if (!is_used || !kernel->ops || kernel->function->kind != PTX_FUNCTION_ENTRY)
            continue;
        ptxi_shared_layout layout = ptxi_shared_memory_of(&footprints, kernel->function);
        l->work.failed |= graph.out_of_memory;
        if (layout.is_unknown)
            refuse_size(l, kernel->function->symbol);
        else
            lay_out_kernel(l, kernel, &footprints, layout);
    }
    image->shared_count = (uint32_t)l->shared.names.count;
}
