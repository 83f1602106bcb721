/* Making values, and turning them into operands. */
#include "builder/value.h"

#define KIND(name) (1U << PTX_OPERAND_##name)

enum {
    SELF_CONTAINED =
        KIND(INTEGER) | KIND(FLOAT32) | KIND(FLOAT64) | KIND(SINK) | KIND(KEYWORD) | KIND(TARGET),
    NAMING = KIND(NAME) | KIND(ADDRESS) | KIND(GENERIC)
};

static bool is_kind(ptx_value value, uint32_t kinds) {
    return kinds >> ptxi_value_kind(value) & 1;
}

/* ---- Values that need no builder ---- */

ptx_value ptx_no_value(void) {
    return PTXI_NO_VALUE;
}

ptx_value ptx_literal(ptx_operand_kind kind, uint64_t bits) {
    if ((unsigned)kind > PTXI_VALUE_KIND || !(SELF_CONTAINED >> kind & 1))
        return PTXI_NO_VALUE;
    return (ptx_value){kind == PTX_OPERAND_FLOAT32 ? (uint32_t)bits : bits, kind};
}

ptx_value ptx_sink(void) {
    return ptx_literal(PTX_OPERAND_SINK, 0);
}

ptx_value ptx_int(int64_t value) {
    return ptx_literal(PTX_OPERAND_INTEGER, (uint64_t)value);
}

ptx_value ptx_uint(uint64_t value) {
    return ptx_flagged(ptx_literal(PTX_OPERAND_INTEGER, value),
                       value > INT64_MAX ? PTX_FLAG_UNSIGNED : 0);
}

ptx_value ptx_float(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return ptx_literal(PTX_OPERAND_FLOAT32, bits);
}

ptx_value ptx_double(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return ptx_literal(PTX_OPERAND_FLOAT64, bits);
}

ptx_value ptx_flagged(ptx_value value, unsigned flags) {
    if (flags & PTX_FLAG_PLUS_ZERO && is_kind(value, NAMING)) {
        value.opaque_handle |= PTXI_VALUE_HAS_OFFSET;
        flags ^= PTX_FLAG_PLUS_ZERO;
    }
    if (!ptxi_is_value(value) || flags > PTXI_VALUE_FLAGS)
        return PTXI_NO_VALUE;
    value.opaque_handle ^= (uint64_t)(ptxi_value_flags(value) ^ flags) << PTXI_VALUE_FLAGS_AT;
    return value;
}

ptx_value ptx_not(ptx_value predicate) {
    if (ptxi_value_kind(predicate) == PTX_OPERAND_INTEGER)
        return ptx_int(!predicate.opaque_bits);
    return ptx_flagged(predicate, ptxi_value_flags(predicate) ^ PTX_FLAG_NOT);
}

/* ---- The table ---- */

static inline ptx_value store(ptx_builder *b, ptx_operand operand, unsigned depth) {
    uint64_t index = b->stored.count;
    if (!ptxi_allocated(b, index <= UINT32_MAX && PTXI_RESERVE(&b->in_scratch, &b->stored, 1)))
        return PTXI_NO_VALUE;
    b->stored.count++;
    b->stored.items[index].operand = operand;
    b->stored.items[index].depth = depth;
    return (ptx_value){0, index << PTXI_VALUE_INDEX_AT | b->stamp | operand.kind};
}

ptx_value ptxi_name_value(ptx_builder *b, ptx_symbol *symbol, uint32_t index) {
    if (!symbol)
        return PTXI_NO_VALUE;
    return store(b, (ptx_operand){.kind = PTX_OPERAND_NAME, .symbol = symbol, .index = index}, 0);
}

static const ptxi_stored *stored(const ptx_builder *b, ptx_value value) {
    size_t index = value.opaque_handle >> PTXI_VALUE_INDEX_AT;
    uint32_t stamp = (uint32_t)value.opaque_handle >> PTXI_VALUE_STAMP_AT << PTXI_VALUE_STAMP_AT;
    if (!b || stamp != b->stamp || index >= b->stored.count)
        return NULL;
    const ptxi_stored *entry = &b->stored.items[index];
    bool agrees = entry->operand.kind == ptxi_value_kind(value) ||
                  (entry->operand.kind == PTX_OPERAND_NAME && is_kind(value, NAMING));
    return agrees ? entry : NULL;
}

const ptx_symbol *ptx_value_symbol(const ptx_builder *b, ptx_value value) {
    const ptxi_stored *entry = stored(b, value);
    return entry ? ptx_operand_symbol(&entry->operand) : NULL;
}

ptx_modifier ptx_value_type(const ptx_builder *b, ptx_value value) {
    const ptx_symbol *symbol = ptx_value_symbol(b, value);
    if (ptx_symbol_special_register(symbol))
        return (ptx_modifier)ptxi_special_info_of(symbol->special)->type;
    return ptx_symbol_variable(symbol) ? symbol->variable->type : PTX_MODIFIER_NONE;
}

/* Gives an operand a detail of its own, to change. */
static ptxi_detail *own_detail(ptx_builder *b, ptx_operand *operand) {
    ptxi_detail *detail = ptxi_arena_take(&b->module->arena, sizeof *detail);
    if (!ptxi_allocated(b, detail))
        return NULL;
    *detail = operand->flags & PTXI_FLAG_DETAIL ? *operand->detail
                                                : (ptxi_detail){.symbol = operand->symbol};
    operand->detail = detail;
    operand->flags |= PTXI_FLAG_DETAIL;
    return detail;
}

bool ptxi_operand_of(ptx_builder *b, ptx_value value, const char *role, size_t number,
                     ptx_operand *operand) {
    if (is_kind(value, SELF_CONTAINED)) {
        ptx_modifier type = (ptx_modifier)(value.opaque_handle >> PTXI_VALUE_INDEX_AT);
        *operand = (ptx_operand){.bits = value.opaque_bits, .type = ptx_type_bits(type) ? type : 0};
    } else {
        const ptxi_stored *entry = stored(b, value);
        if (!entry) {
            ptxi_refuse(b, VALUE, "%s %zu %s", role, number,
                        ptxi_is_value(value) ? "was not made by this builder" : "has no value");
            return false;
        }
        *operand = entry->operand;
    }
    operand->kind = ptxi_value_kind(value);
    operand->flags |= ptxi_value_flags(value);
    if (!(value.opaque_handle & PTXI_VALUE_HAS_OFFSET) || !ptxi_has_symbol(operand))
        return true;
    ptxi_detail *detail = own_detail(b, operand);
    if (detail) {
        detail->bits = value.opaque_bits;
        detail->has_offset = true;
    }
    return detail != NULL;
}

/* ---- Names and addresses ---- */

ptx_value ptx_named(ptx_builder *b, const char *name) {
    if (!ptxi_require(b, name, ARGUMENT, "ptx_named needs a name"))
        return PTXI_NO_VALUE;
    const ptxi_name *found = ptxi_find_name(b->module, name, strlen(name));
    if (!ptxi_require(b, found && found->global, SCOPE, "%s is not declared at module scope", name))
        return PTXI_NO_VALUE;
    return ptxi_name_value(b, found->global, 0);
}

ptx_value ptx_special(ptx_builder *b, ptx_special_register special, ptx_selector selector) {
    if (!ptxi_require(b, ptx_special_register_name(special), ARGUMENT,
                      "%d is not a special register", (int)special))
        return PTXI_NO_VALUE;
    ptx_symbol *symbol = ptxi_special_symbol(b->module, special);
    (void)ptxi_allocated(b, symbol);
    return ptx_part(b, ptxi_name_value(b, symbol, 0), selector);
}

/* The stored form of a value that `call` needs to be a name. */
static bool name_of(ptx_builder *b, ptx_value value, const char *call, ptx_operand *name) {
    if (!ptxi_require(b, ptxi_value_kind(value) == PTX_OPERAND_NAME && stored(b, value), VALUE,
                      "%s needs a register or another name that this builder made", call))
        return false;
    *name = stored(b, value)->operand;
    return true;
}

/* `value`, with its flags and offset, but for another name. */
static ptx_value renamed(ptx_builder *b, ptx_value value, ptx_operand name) {
    ptx_value made = store(b, name, 0);
    if (!ptxi_is_value(made))
        return made;
    return (ptx_value){value.opaque_bits, made.opaque_handle | (uint32_t)value.opaque_handle};
}

ptx_value ptx_indexed(ptx_builder *b, ptx_value range, uint32_t index) {
    ptx_operand name;
    if (!name_of(b, range, "ptx_indexed", &name))
        return PTXI_NO_VALUE;
    const ptx_symbol *symbol = ptxi_symbol_of(&name);
    const ptx_variable *variable = ptx_symbol_variable(symbol);
    if (!ptxi_require(
            b, variable && variable->is_range && index < variable->range && !ptxi_is_fresh(symbol),
            ARGUMENT, "%s is not a range with an item %u", ptxi_name_of(symbol), index))
        return PTXI_NO_VALUE;
    name.index = index;
    return renamed(b, range, name);
}

ptx_value ptx_part(ptx_builder *b, ptx_value name, ptx_selector selector) {
    ptx_operand part;
    if (!name_of(b, name, "ptx_part", &part) ||
        !ptxi_require(b, ptxi_is_selector(selector), ARGUMENT, "0x%x is not a selector", selector))
        return PTXI_NO_VALUE;
    if (selector == ptxi_selector_of(&part))
        return name;
    ptxi_detail *detail = own_detail(b, &part);
    if (!detail)
        return PTXI_NO_VALUE;
    detail->selector = selector;
    return renamed(b, name, part);
}

static ptx_value displaced(ptx_value value, ptx_operand_kind kind, int64_t offset, bool written) {
    value.opaque_handle ^= (unsigned)ptxi_value_kind(value) ^ (unsigned)kind;
    value.opaque_handle |= written ? PTXI_VALUE_HAS_OFFSET : 0;
    value.opaque_bits += (uint64_t)offset;
    return value;
}

ptx_value ptx_at(ptx_builder *b, ptx_value base, int64_t offset) {
    if (ptxi_is_live(b) && ptxi_value_kind(base) == PTX_OPERAND_INTEGER) {
        ptx_value nothing = store(b, (ptx_operand){.kind = PTX_OPERAND_ADDRESS}, 0);
        nothing.opaque_bits = base.opaque_bits;
        return displaced(nothing, PTX_OPERAND_ADDRESS, offset, true);
    }
    if (!ptxi_require(b, is_kind(base, KIND(NAME) | KIND(ADDRESS)), VALUE,
                      "the base of an address must be a register, a variable or an integer"))
        return PTXI_NO_VALUE;
    return displaced(base, PTX_OPERAND_ADDRESS, offset, offset != 0);
}

ptx_value ptx_plus(ptx_builder *b, ptx_value name, int64_t offset) {
    ptx_operand checked;
    if (!name_of(b, name, "ptx_plus", &checked))
        return PTXI_NO_VALUE;
    return displaced(name, PTX_OPERAND_NAME, offset, true);
}

ptx_value ptx_generic(ptx_builder *b, ptx_value name, int64_t offset) {
    ptx_operand checked;
    if (!name_of(b, name, "ptx_generic", &checked))
        return PTXI_NO_VALUE;
    return displaced(name, PTX_OPERAND_GENERIC, offset, offset != 0);
}

ptx_value ptxi_value_of(ptx_builder *b, ptx_operand operand, unsigned depth) {
    unsigned flags = ptxi_written_flags(&operand);
    ptx_operand_kind kind = operand.kind;
    operand.flags ^= flags;
    if (SELF_CONTAINED >> kind & 1)
        return ptx_flagged(
            (ptx_value){operand.bits, (uint64_t)operand.type << PTXI_VALUE_INDEX_AT | kind}, flags);
    if (!ptxi_has_symbol(&operand) || !(operand.flags & PTXI_FLAG_DETAIL))
        return ptx_flagged(store(b, operand, depth), flags);
    /* The offset moves into the value, where ptx_at can add to it. */
    ptxi_detail written = *operand.detail;
    *operand.detail = (ptxi_detail){.symbol = written.symbol, .selector = written.selector};
    ptx_value value = store(b, operand, depth);
    if (!ptxi_is_value(value))
        return value;
    bool has_offset = written.has_offset || written.bits;
    return ptx_flagged(displaced(value, kind, (int64_t)written.bits, has_offset), flags);
}

/* ---- Compound values ---- */

ptx_value ptx_compound(ptx_builder *b, ptx_operand_kind kind, const ptx_value *items,
                       size_t count) {
    ptx_operand compound = {.kind = kind & PTXI_VALUE_KIND, .count = (uint32_t)count};
    if (!ptxi_require(b, compound.kind == kind && ptxi_has_items(&compound), ARGUMENT,
                      "operands of kind %d have no items", (int)kind) ||
        !ptxi_require(b, (items || !count) && count <= UINT32_MAX, ARGUMENT,
                      "the items of a compound value are missing, or too many"))
        return PTXI_NO_VALUE;
    compound.items = ptxi_arena_zeroed(&b->module->arena, count, sizeof(ptx_operand));
    if (!ptxi_allocated(b, compound.items))
        return PTXI_NO_VALUE;
    unsigned depth = 0;
    for (size_t i = 0; i < count; i++) {
        if (!ptxi_operand_of(b, items[i], "item", i + 1, &compound.items[i]))
            return PTXI_NO_VALUE;
        const ptxi_stored *item = stored(b, items[i]);
        depth = item && item->depth > depth ? item->depth : depth;
    }
    if (!ptxi_require(b, depth < PTX_MAX_INITIALIZER_NESTING, ARGUMENT,
                      "values may be nested at most %d deep", PTX_MAX_INITIALIZER_NESTING))
        return PTXI_NO_VALUE;
    return store(b, compound, depth + 1);
}

ptx_value ptx_vector(ptx_builder *b, const ptx_value *items, size_t count) {
    return ptx_compound(b, PTX_OPERAND_VECTOR, items, count);
}

ptx_value ptx_pair(ptx_builder *b, ptx_value first, ptx_value second) {
    return ptx_compound(b, PTX_OPERAND_PAIR, (const ptx_value[]){first, second}, 2);
}

ptx_value ptx_packed(ptx_builder *b, ptx_modifier type, const void *items, size_t count) {
    size_t width = ptx_type_bits(type) / 8;
    if (!ptxi_require(b, width == 1 || width == 2 || width == 4 || width == 8, ARGUMENT,
                      "ptx_packed needs a type of 8, 16, 32 or 64 bits") ||
        !ptxi_require(b, items && count && count <= UINT32_MAX, ARGUMENT,
                      "ptx_packed needs from 1 to %u items", UINT32_MAX))
        return PTXI_NO_VALUE;
    ptxi_packed *packed = ptxi_arena_take(&b->module->arena, sizeof *packed + count * width);
    if (!ptxi_allocated(b, packed))
        return PTXI_NO_VALUE;
    packed->kind = ptxi_literal_kind_for(type);
    packed->width = (uint8_t)width;
    packed->type = (uint16_t)type;
    packed->spellings = NULL;
    memcpy(packed->bytes, items, count * width);
    return store(
        b, (ptx_operand){.kind = PTX_OPERAND_PACKED, .packed = packed, .count = (uint32_t)count},
        1);
}

ptx_value ptx_string(ptx_builder *b, const char *text) {
    if (!ptxi_require(b, text && strlen(text) <= UINT32_MAX, ARGUMENT, "ptx_string needs a text"))
        return PTXI_NO_VALUE;
    size_t length = 0;
    while (text[length] && text[length] != '"' && (unsigned char)text[length] < 0x80)
        length++;
    if (!ptxi_require(b, !text[length], ARGUMENT,
                      "byte %zu of the string is a quote or is not ASCII, which PTX cannot write",
                      length + 1))
        return PTXI_NO_VALUE;
    ptx_operand string = {.kind = PTX_OPERAND_STRING, .count = (uint32_t)length};
    string.string = ptxi_arena_string(&b->module->arena, text, length);
    return ptxi_allocated(b, string.string) ? store(b, string, 0) : PTXI_NO_VALUE;
}
