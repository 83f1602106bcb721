/* Each name holds its innermost binding of each kind, and each binding the one that it hides. So a
 * look-up is one hash, and closing a block undoes only what it declared. */
#include "sema/scope.h"

#include <stdio.h>

/* Indexes into ptxi_name.bindings. */
enum {
    PLAIN,
    RANGE,
    /* Held by a stem such as "%r", to say that a plain name such as %r7 is declared, which hides an
     * item of an outer range, and may collide with one of its own block. */
    NUMBERED,
    FORWARD /* This one indexes the forward references. */
};

typedef struct ptxi_scope_entry {
    ptxi_name *name;
    ptx_symbol *symbol;
    uint32_t hidden; /* The binding of the name that this one hides, from 1. */
    /* RANGE: its size. NUMBERED: the lowest suffix of a variable with that stem in the block. */
    uint32_t number;
    uint8_t kind;
    /* RANGE: the nearest larger range that it hides, one further along that chain, and the chain's
     * length. Skipping makes a search logarithmic in the depth of blocks. */
    uint32_t wider;
    uint32_t skip;
    uint32_t rank;
} binding;

static const ptx_allocator *allocator_of(const ptxi_scopes *scopes) {
    return &scopes->module->arena.allocator;
}

size_t ptxi_stem_length(const char *text, size_t length) {
    while (length && (unsigned char)(text[length - 1] - '0') < 10)
        length--;
    return length;
}

/* It wraps, as it does in ptxas. */
static uint32_t suffix_of(const char *text, size_t stem_length, size_t length) {
    uint32_t number = 0;
    for (size_t i = stem_length; i < length; i++)
        number = number * 10 + (uint32_t)(text[i] - '0');
    return number;
}

static binding *binding_at(const ptxi_scopes *scopes, uint32_t index) {
    return &scopes->bindings.items[index - 1];
}

static binding *in_this_block(const ptxi_scopes *scopes, const ptxi_name *name, int kind) {
    uint32_t index = name->bindings[kind];
    return index > scopes->block.bindings ? binding_at(scopes, index) : NULL;
}

/* ---- Stems and ranges ---- */

/* The cache's key for a stem, or 0 if it is too long to have one. */
static uint64_t stem_key(const ptxi_name *stem) {
    uint64_t key = 0;
    for (size_t i = stem->length < sizeof key ? stem->length : 0; i-- > 0;)
        key = key << 8 | (unsigned char)stem->text[i];
    return key;
}

static void forget_stem(ptxi_scopes *scopes, const ptxi_name *stem) {
    uint64_t key = stem_key(stem);
    ptxi_cached_stem *slot = &scopes->stems[ptxi_stem_slot(key)];
    if (slot->text == key)
        slot->count_digits = slot->count = 0;
}

static void cache_stem(ptxi_scopes *scopes, uint64_t key, const binding *range) {
    uint32_t type_bit = range->symbol->register_bit;
    ptxi_cached_stem cached = {key, range->symbol, range->number,
                               type_bit ? (uint32_t)__builtin_ctz(type_bit) : 0, 0};
    for (uint32_t rest = range->number, shift = 0; rest && shift < 64; rest /= 10, shift += 8)
        cached.count_digits |= (uint64_t)('0' + rest % 10) << shift;
    scopes->stems[ptxi_stem_slot(key)] = cached;
}

/* Most numbered names are labels and parameters, whose stems are not worth a look-up. */
static ptxi_name *find_range_stem(const ptxi_scopes *scopes, const char *text, size_t length) {
    bool may_exist = scopes->stem_lengths >> length % 64 & 1;
    return may_exist ? ptxi_find_name(scopes->module, text, length) : NULL;
}

/* The first range that holds a number, of that at `index` and those that it hides. 0 if none. */
static uint32_t first_holding(const ptxi_scopes *scopes, uint32_t index, uint32_t number) {
    while (index && binding_at(scopes, index)->number <= number) {
        const binding *range = binding_at(scopes, index);
        bool can_skip = range->skip && binding_at(scopes, range->skip)->number <= number;
        index = can_skip ? range->skip : range->wider;
    }
    return index;
}

static binding range_or_none(const ptxi_scopes *scopes, uint32_t index) {
    return index ? *binding_at(scopes, index) : (binding){0};
}

/* Two equal skips in a row make one of twice the length, as in a skew-binary list. */
static void link_to_wider(const ptxi_scopes *scopes, binding *range) {
    range->wider = first_holding(scopes, range->hidden, range->number);
    binding wider = range_or_none(scopes, range->wider);
    binding next = range_or_none(scopes, wider.skip);
    bool are_equal = wider.rank - next.rank == next.rank - range_or_none(scopes, next.skip).rank;
    range->skip = are_equal ? next.skip : range->wider;
    range->rank = wider.rank + 1;
}

/* ---- Blocks ---- */

static bool add_binding(ptxi_scopes *scopes, ptxi_name *name, int kind, ptx_symbol *symbol,
                        uint32_t number) {
    binding added = {.name = name,
                     .symbol = symbol,
                     .hidden = name->bindings[kind],
                     .number = number,
                     .kind = (uint8_t)kind};
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with room has items.
    if (!PTXI_PUSH(allocator_of(scopes), &scopes->bindings, added))
        return false;
    name->bindings[kind] = (uint32_t)scopes->bindings.count;
    if (kind == RANGE) {
        link_to_wider(scopes, binding_at(scopes, name->bindings[kind]));
        scopes->stem_lengths |= UINT64_C(1) << name->length % 64;
    }
    if (kind != PLAIN)
        forget_stem(scopes, name);
    return true;
}

static void unbind_down_to(ptxi_scopes *scopes, size_t count) {
    while (scopes->bindings.count > count) {
        const binding *last = &scopes->bindings.items[--scopes->bindings.count];
        last->name->bindings[last->kind] = last->hidden;
        if (last->kind == RANGE)
            forget_stem(scopes, last->name);
    }
}

bool ptxi_open_scope(ptxi_scopes *scopes) {
    if (!PTXI_PUSH(allocator_of(scopes), &scopes->outer, scopes->block))
        return false;
    scopes->block =
        (ptxi_scope){(uint32_t)scopes->bindings.count, (uint32_t)scopes->forwards.count};
    return true;
}

void ptxi_close_scope(ptxi_scopes *scopes) {
    unbind_down_to(scopes, scopes->block.bindings);
    scopes->block = scopes->outer.items[--scopes->outer.count];
}

void ptxi_end_scopes(ptxi_scopes *scopes) {
    ptxi_clear_forwards(scopes);
    unbind_down_to(scopes, 0);
    if (scopes->has_long_chains)
        ptxi_remember_definitions(scopes->module);
    PTXI_ARRAY_FREE(allocator_of(scopes), &scopes->bindings);
    PTXI_ARRAY_FREE(allocator_of(scopes), &scopes->forwards);
    PTXI_ARRAY_FREE(allocator_of(scopes), &scopes->outer);
}

/* ---- Declarations ---- */

/* A declaration that had a syntax error is no duplicate of anything. */
static bool is_sound(const binding *found) {
    return found && found->symbol->kind != PTX_SYMBOL_UNDECLARED;
}

static void link_duplicate(ptx_symbol *earlier, ptx_symbol *symbol) {
    earlier->later = symbol;
    symbol->earlier = earlier;
}

static bool bind_range(ptxi_scopes *scopes, ptx_symbol *symbol, uint32_t count) {
    binding *twin = in_this_block(scopes, symbol->name, RANGE);
    const binding *member = in_this_block(scopes, symbol->name, NUMBERED);
    if (is_sound(twin) && symbol->kind == PTX_SYMBOL_VARIABLE)
        link_duplicate(twin->symbol, symbol);
    else if (member && member->number < count)
        symbol->earlier = member->symbol;
    if (!twin)
        return add_binding(scopes, symbol->name, RANGE, symbol, count);
    /* The duplicate is reported, so the uses of either need not be. */
    twin->symbol = symbol;
    twin->number = count > twin->number ? count : twin->number;
    link_to_wider(scopes, twin);
    forget_stem(scopes, symbol->name);
    return true;
}

/* Gives the stem of a name such as %r7 its NUMBERED binding. Any such name hides an item of a
 * range, but only a variable collides with one. */
static bool bind_stem(ptxi_scopes *scopes, ptx_symbol *symbol) {
    const ptxi_name *name = symbol->name;
    size_t stem_length = ptxi_stem_length(name->text, name->length);
    if (stem_length == name->length)
        return true;
    bool can_collide = symbol->kind == PTX_SYMBOL_VARIABLE;
    ptxi_name *stem = can_collide ? ptxi_intern(scopes->module, name->text, stem_length)
                                  : find_range_stem(scopes, name->text, stem_length);
    if (!stem)
        return !can_collide;
    uint32_t suffix = suffix_of(name->text, stem_length, name->length);
    const binding *range = in_this_block(scopes, stem, RANGE);
    if (can_collide && !symbol->earlier && is_sound(range) && suffix < range->number)
        symbol->earlier = range->symbol;
    /* ptxas lets a later range pass a name with leading zeros, such as %r01. */
    bool is_padded = name->text[stem_length] == '0' && stem_length + 1 < name->length;
    uint32_t number = can_collide && !is_padded ? suffix : UINT32_MAX;
    const binding *lowest = in_this_block(scopes, stem, NUMBERED);
    if (!lowest || number < lowest->number)
        return add_binding(scopes, stem, NUMBERED, symbol, number);
    /* Look-ups compare the ages of the two bindings, so this one must be the younger. */
    return !range || lowest > range ||
           add_binding(scopes, stem, NUMBERED, lowest->symbol, lowest->number);
}

static void bind_global(ptxi_scopes *scopes, ptx_symbol *symbol, const binding *twin) {
    ptxi_declare_global(symbol);
    scopes->has_long_chains |= symbol->earlier && symbol->earlier->earlier;
    if (!symbol->earlier && is_sound(twin))
        symbol->earlier = twin->symbol;
}

bool ptxi_bind(ptxi_scopes *scopes, ptx_symbol *symbol, bool is_global) {
    symbol->earlier = symbol->later = NULL;
    if (!symbol->owner && !scopes->outer.count)
        symbol->order = ++scopes->module->last_order;
    if (ptxi_is_range(symbol))
        return bind_range(scopes, symbol, symbol->variable->range);
    const binding *twin = in_this_block(scopes, symbol->name, PLAIN);
    if (is_global)
        bind_global(scopes, symbol, twin);
    else if (is_sound(twin) && twin->symbol->owner)
        link_duplicate(twin->symbol, symbol);
    return add_binding(scopes, symbol->name, PLAIN, symbol, 0) && bind_stem(scopes, symbol);
}

bool ptxi_bind_broken_range(ptxi_scopes *scopes, ptx_symbol *symbol) {
    return add_binding(scopes, symbol->name, RANGE, symbol, UINT32_MAX);
}

bool ptxi_is_bound_here(const ptxi_scopes *scopes, const ptxi_name *name, bool as_range) {
    return in_this_block(scopes, name, as_range ? RANGE : PLAIN);
}

void ptxi_bind_alias(const ptx_statement *alias) {
    const ptx_symbol *first = ptxi_symbol_of(ptxi_operands(alias))->name->global;
    if (first && first->kind == PTX_SYMBOL_FUNCTION && !first->function->alias)
        first->function->alias = alias;
}

void ptxi_bind_section(ptx_module *module, ptx_statement *section) {
    ptx_symbol *name = ptxi_symbol_of(ptxi_operands(section));
    if (!name->statement || ptxi_is_removed(name->statement)) {
        name->statement = section;
        name->place = ptxi_operand_span(section, ptxi_operands(section)).place;
    }
    if (name->statement == section)
        name->order = ++module->last_order;
}

void ptxi_bind_section_label(ptx_module *module, ptx_symbol *label, const ptx_statement *section) {
    ptx_symbol *known = label->name->debug;
    label->earlier = label->later = NULL;
    if (known && known != label && known->kind == PTX_SYMBOL_LABEL)
        link_duplicate(known, label);
    label->name->debug = label;
    label->section = section;
    label->order = ++module->last_order;
}

/* ---- Uses ---- */

static bool is_hidden_by_plain(const ptxi_scopes *scopes, const char *text, size_t length,
                               uint32_t range) {
    const ptxi_name *plain = ptxi_find_name(scopes->module, text, length);
    return plain && plain->bindings[PLAIN] > range;
}

static bool is_usual_spelling_hidden(const ptxi_scopes *scopes, const ptxi_name *stem,
                                     uint32_t number, uint32_t range) {
    char usual[512];
    (void)snprintf(usual, sizeof usual, "%s%u", stem->text, number);
    return is_hidden_by_plain(scopes, usual, strlen(usual), range);
}

ptxi_meaning ptxi_find_range_item(ptxi_scopes *scopes, const char *text, size_t length) {
    size_t stem_length = ptxi_stem_length(text, length);
    const ptxi_name *stem =
        stem_length < length ? find_range_stem(scopes, text, stem_length) : NULL;
    uint32_t number = stem ? suffix_of(text, stem_length, length) : 0;
    uint32_t index = stem ? first_holding(scopes, stem->bindings[RANGE], number) : 0;
    if (!index)
        return (ptxi_meaning){0};
    const binding *range = binding_at(scopes, index);
    ptxi_meaning item = {range->symbol, number, false};
    uint64_t key = stem_key(stem);
    if (stem->bindings[NUMBERED] > index) {
        if (is_hidden_by_plain(scopes, text, length, index))
            return (ptxi_meaning){0};
        item.is_misspelt =
            text[stem_length] == '0' && is_usual_spelling_hidden(scopes, stem, number, index);
    } else if (key && index == stem->bindings[RANGE]) {
        cache_stem(scopes, key, range);
    }
    return item;
}

ptx_symbol *ptxi_find_bound(const ptxi_scopes *scopes, const ptxi_name *name) {
    return name->bindings[PLAIN] ? binding_at(scopes, name->bindings[PLAIN])->symbol : NULL;
}

/* t12 is read as an item of t, never of t1, so a range whose name ends in a digit has no use. */
bool ptxi_is_unhidden_range(const ptxi_scopes *scopes, const ptx_symbol *range) {
    const ptxi_name *stem = range->name;
    uint32_t index = stem->bindings[RANGE];
    return index > stem->bindings[NUMBERED] && binding_at(scopes, index)->symbol == range &&
           ptxi_stem_length(stem->text, stem->length) == stem->length;
}

/* ---- Forward references ---- */

ptxi_forward *ptxi_add_forward(ptxi_scopes *scopes, ptxi_name *name) {
    ptxi_forward forward = {.name = name, .earlier = name->bindings[FORWARD]};
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with room has items.
    if (!PTXI_PUSH(allocator_of(scopes), &scopes->forwards, forward))
        return NULL;
    name->bindings[FORWARD] = (uint32_t)scopes->forwards.count;
    return &scopes->forwards.items[scopes->forwards.count - 1];
}

/* Those made in this block, or in one that was inside it. */
ptxi_forward *ptxi_find_forward(const ptxi_scopes *scopes, const ptxi_name *name) {
    uint32_t index = name->bindings[FORWARD];
    return index > scopes->block.forwards ? &scopes->forwards.items[index - 1] : NULL;
}

ptxi_forward *ptxi_take_forward(ptxi_scopes *scopes, ptxi_name *name) {
    ptxi_forward *forward = ptxi_find_forward(scopes, name);
    if (forward)
        name->bindings[FORWARD] = forward->earlier;
    return forward;
}

void ptxi_clear_forwards(ptxi_scopes *scopes) {
    while (scopes->forwards.count)
        scopes->forwards.items[--scopes->forwards.count].name->bindings[FORWARD] = 0;
}
