/* Each name holds its innermost binding in each role, and each binding the one that it hides, so a
 * look-up is one hash and closing a block undoes only what it declared. */
#include "isa/isa.h"
#include "read/reader.h"
#include "support/phrase.h"

/* Indexes into ptxi_name.bindings. */
enum {
    PLAIN,
    RANGE,
    NUMBERED, /* Of the stem "%r": the plain %r7 with the lowest number in its scope. */
    FORWARD
};

/* A name as a stem and all the digits that end it. */
typedef struct numbered {
    size_t stem_length;
    uint32_t number;
} numbered;

static numbered split_number(const char *text, size_t length) {
    numbered parts = {length, 0};
    while (ptxi_is_digit(text[parts.stem_length - 1]))
        parts.stem_length--;
    for (size_t i = parts.stem_length; i < length; i++)
        parts.number = parts.number * 10 + (uint32_t)(text[i] - '0');
    return parts;
}

static ptxi_binding *binding_at(const ptxi_reader *reader, uint32_t index) {
    return &reader->scopes.bindings.items[index - 1];
}

static ptxi_binding *in_this_block(const ptxi_reader *reader, const ptxi_name *name, int role) {
    uint32_t index = name->bindings[role];
    return index > reader->scopes.block.bindings ? binding_at(reader, index) : NULL;
}

/* The cache's key for a stem, or 0 if it is too long to have one. */
static uint64_t stem_key(const ptxi_name *stem) {
    char text[sizeof(uint64_t)] = {0};
    if (stem->length >= sizeof text)
        return 0;
    memcpy(text, stem->text, stem->length);
    return ptxi_load_word(text);
}

static void forget_stem(ptxi_reader *reader, const ptxi_name *stem) {
    uint64_t key = stem_key(stem);
    ptxi_stem *slot = &reader->scopes.stems[ptxi_stem_slot(key)];
    if (slot->text == key)
        slot->count = 0;
}

/* Most numbered names are labels and parameters, whose stems are not worth a look-up. */
static ptxi_name *find_range_stem(const ptxi_reader *reader, const char *text, size_t length) {
    bool may_exist = reader->scopes.stem_lengths >> length % 64 & 1;
    return may_exist ? ptxi_find_name(reader->module, text, length) : NULL;
}

/* The first range that holds a number, of that at `index` and those that it hides. 0 if none. */
static uint32_t first_holding(const ptxi_reader *reader, uint32_t index, uint32_t number) {
    while (index && binding_at(reader, index)->number <= number) {
        const ptxi_binding *range = binding_at(reader, index);
        index = range->skip && binding_at(reader, range->skip)->number <= number ? range->skip
                                                                                 : range->wider;
    }
    return index;
}

static ptxi_binding range_or_none(const ptxi_reader *reader, uint32_t index) {
    return index ? *binding_at(reader, index) : (ptxi_binding){0};
}

/* Two equal skips in a row make one of twice the length, as in a skew-binary list. */
static void link_to_wider(const ptxi_reader *reader, ptxi_binding *range) {
    range->wider = first_holding(reader, range->hidden, range->number);
    ptxi_binding wider = range_or_none(reader, range->wider);
    ptxi_binding next = range_or_none(reader, wider.skip);
    bool are_equal = wider.rank - next.rank == next.rank - range_or_none(reader, next.skip).rank;
    range->skip = are_equal ? next.skip : range->wider;
    range->rank = wider.rank + 1;
}

static bool add_binding(ptxi_reader *reader, ptxi_name *name, int role, ptx_symbol *symbol,
                        uint32_t number) {
    ptxi_binding binding = {.name = name,
                            .symbol = symbol,
                            .hidden = name->bindings[role],
                            .number = number,
                            .role = (uint8_t)role};
    if (role == RANGE)
        link_to_wider(reader, &binding);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with room has items.
    if (!PTXI_READER_PUSH(reader, &reader->scopes.bindings, binding))
        return false;
    name->bindings[role] = (uint32_t)reader->scopes.bindings.count;
    if (role == RANGE)
        reader->scopes.stem_lengths |= UINT64_C(1) << name->length % 64;
    if (role != PLAIN)
        forget_stem(reader, name);
    return true;
}

static void unbind_down_to(ptxi_reader *reader, size_t count) {
    while (reader->scopes.bindings.count > count) {
        const ptxi_binding *last = &reader->scopes.bindings.items[--reader->scopes.bindings.count];
        last->name->bindings[last->role] = last->hidden;
        if (last->role == RANGE)
            forget_stem(reader, last->name);
    }
}

bool ptxi_open_scope(ptxi_reader *reader) {
    ptxi_scopes *scopes = &reader->scopes;
    if (!PTXI_READER_PUSH(reader, &scopes->outer, scopes->block))
        return false;
    scopes->block =
        (ptxi_block){(uint32_t)scopes->bindings.count, (uint32_t)scopes->forwards.count};
    return true;
}

void ptxi_close_scope(ptxi_reader *reader) {
    ptxi_scopes *scopes = &reader->scopes;
    unbind_down_to(reader, scopes->block.bindings);
    scopes->block = scopes->outer.items[--scopes->outer.count];
}

/* ---- Declarations ---- */

static bool is_sound(const ptxi_binding *binding) {
    return binding && binding->symbol->kind != PTX_SYMBOL_UNDECLARED;
}

static void link_duplicate(ptx_symbol *earlier, ptx_symbol *symbol) {

    earlier->later = symbol;
    symbol->earlier = earlier;
}

static bool declare_range(ptxi_reader *reader, ptx_symbol *symbol, uint32_t count) {
    ptxi_binding *twin = in_this_block(reader, symbol->name, RANGE);
    const ptxi_binding *member = in_this_block(reader, symbol->name, NUMBERED);
    if (is_sound(twin) && symbol->kind == PTX_SYMBOL_VARIABLE)
        link_duplicate(twin->symbol, symbol);
    else if (member && member->number < count)
        symbol->earlier = member->symbol;
    if (!twin)
        return add_binding(reader, symbol->name, RANGE, symbol, count);
    /* The duplicate is reported, so the uses of either need not be. */
    twin->symbol = symbol;
    twin->number = count > twin->number ? count : twin->number;
    link_to_wider(reader, twin);
    forget_stem(reader, symbol->name);
    return true;
}

/* Tells the stem of a name such as %r7 that it is no longer only a range's. */
static bool declare_numbered(ptxi_reader *reader, ptx_symbol *symbol) {
    const ptxi_name *name = symbol->name;
    numbered parts = split_number(name->text, name->length);
    if (parts.stem_length == name->length)
        return true;
    bool can_collide = symbol->kind == PTX_SYMBOL_VARIABLE;
    ptxi_name *stem = can_collide ? ptxi_intern(reader->module, name->text, parts.stem_length)
                                  : find_range_stem(reader, name->text, parts.stem_length);
    if (!stem)
        return !can_collide || ptxi_no_memory(reader);
    const ptxi_binding *range = in_this_block(reader, stem, RANGE);
    if (can_collide && !symbol->earlier && is_sound(range) && parts.number < range->number)
        symbol->earlier = range->symbol;
    /* A later range takes no notice of a name with spare zeros. */
    bool is_padded = name->text[parts.stem_length] == '0' && parts.stem_length + 1 < name->length;
    uint32_t number = can_collide && !is_padded ? parts.number : UINT32_MAX;
    const ptxi_binding *lowest = in_this_block(reader, stem, NUMBERED);
    if (!lowest || number < lowest->number)
        return add_binding(reader, stem, NUMBERED, symbol, number);
    return !range || lowest > range ||
           add_binding(reader, stem, NUMBERED, lowest->symbol, lowest->number);
}

/* A func that is declared in a body belongs to the module all the same. */
static bool is_global(const ptxi_reader *reader, const ptx_symbol *symbol) {
    return symbol->kind != PTX_SYMBOL_UNDECLARED && !reader->snippet &&
           (!reader->function || symbol->kind == PTX_SYMBOL_FUNCTION);
}

static void declare_global(ptxi_reader *reader, ptx_symbol *symbol, const ptxi_binding *twin) {
    ptxi_declare_global(symbol);
    reader->scopes.has_long_chains |= symbol->earlier && symbol->earlier->earlier;
    if (!symbol->earlier && is_sound(twin))
        symbol->earlier = twin->symbol;
}

bool ptxi_declare(ptxi_reader *reader, ptx_symbol *symbol) {
    if (ptxi_is_range(symbol))
        return declare_range(reader, symbol, symbol->variable->range);
    const ptxi_binding *twin = in_this_block(reader, symbol->name, PLAIN);
    if (is_global(reader, symbol))
        declare_global(reader, symbol, twin);
    else if (is_sound(twin) && twin->symbol->owner)
        link_duplicate(twin->symbol, symbol);
    return add_binding(reader, symbol->name, PLAIN, symbol, 0) && declare_numbered(reader, symbol);
}

static ptx_symbol *new_symbol(ptxi_reader *reader, ptxi_name *name, ptxi_place place) {
    ptx_symbol *symbol = ptxi_symbol_new(reader->module, PTX_SYMBOL_UNDECLARED, name, place);
    if (ptxi_got(reader, symbol))
        symbol->owner = reader->function;
    return symbol;
}

void ptxi_declare_broken(ptxi_reader *reader, ptxi_word word, bool is_range) {
    ptxi_name *name = ptxi_intern(reader->module, word.text, word.length);
    if (!ptxi_got(reader, name) || in_this_block(reader, name, is_range ? RANGE : PLAIN))
        return;
    ptx_symbol *symbol = new_symbol(reader, name, ptxi_place_of(reader, word.text));
    if (!symbol)
        return;
    symbol->flags = PTXI_BROKEN;
    if (is_range)
        add_binding(reader, name, RANGE, symbol, UINT32_MAX);
    else
        ptxi_declare(reader, symbol);
}

/* ---- Labels, and names that are not declared yet ---- */

/* The symbol that this block, or one that was inside it, uses for a name that it waits for. */
static ptxi_binding *awaited(const ptxi_reader *reader, const ptxi_name *name) {
    uint32_t index = name->bindings[FORWARD];
    return index > reader->scopes.block.forwards ? &reader->scopes.forwards.items[index - 1] : NULL;
}

static ptx_symbol *await(ptxi_reader *reader, ptxi_name *name, ptxi_place place) {
    if (awaited(reader, name))
        return awaited(reader, name)->symbol;
    ptx_symbol *symbol = new_symbol(reader, name, place);
    ptxi_binding forward = {.name = name, .symbol = symbol, .hidden = name->bindings[FORWARD]};
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with room has items.
    if (!symbol || !PTXI_READER_PUSH(reader, &reader->scopes.forwards, forward))
        return NULL;
    name->bindings[FORWARD] = (uint32_t)reader->scopes.forwards.count;
    return symbol;
}

/* One waiting symbol becomes the label. Any others point to it until they are settled. */
ptx_symbol *ptxi_declare_label(ptxi_reader *reader, ptxi_word word) {
    ptxi_name *name = ptxi_intern(reader->module, word.text, word.length);
    if (!ptxi_got(reader, name))
        return NULL;
    ptx_symbol *label = NULL;
    for (const ptxi_binding *forward; (forward = awaited(reader, name));) {
        name->bindings[FORWARD] = forward->hidden;
        forward->symbol->later = label;
        reader->scopes.has_merged_forwards |= label != NULL;
        label = label ? label : forward->symbol;
    }
    if (!label && !(label = new_symbol(reader, name, 0)))
        return NULL;
    label->kind = PTX_SYMBOL_LABEL;
    label->place = ptxi_place_of(reader, word.text);
    return ptxi_declare(reader, label) ? label : NULL;
}

static void redirect(ptx_operand *operand) {
    if (ptxi_has_items(operand)) {
        for (size_t i = 0; i < operand->count; i++)
            redirect(&operand->items[i]);
        return;
    }
    ptx_symbol *symbol = ptxi_has_symbol(operand) ? ptxi_symbol_of(operand) : NULL;
    if (!symbol || symbol->kind != PTX_SYMBOL_UNDECLARED || !symbol->later)
        return;
    if (operand->flags & PTXI_FLAG_DETAIL)
        operand->detail->symbol = symbol->later;
    else
        operand->symbol = symbol->later;
}

void ptxi_redirect_operands(const ptxi_list *statements) {
    PTXI_EACH_STATEMENT (statement, statements)
        for (size_t i = 0; i < statement->operand_count; i++)
            redirect(&ptxi_operands(statement)[i]);
}

void ptxi_settle_forwards(ptxi_reader *reader, const ptxi_list *statements) {
    ptxi_scopes *scopes = &reader->scopes;
    if (scopes->has_merged_forwards && statements)
        ptxi_redirect_operands(statements);
    scopes->has_merged_forwards = false;
    while (scopes->forwards.count) {
        const ptxi_binding *forward = &scopes->forwards.items[--scopes->forwards.count];
        forward->name->bindings[FORWARD] = 0;
        /* Its label may lie in the text that was never read. */
        if (reader->stopped && forward->symbol->kind == PTX_SYMBOL_UNDECLARED)
            forward->symbol->flags |= PTXI_BROKEN;
    }
}

/* ---- Uses ---- */

/* %r01 is kept as member 1 of its range, and so would be rendered as a name that is hidden here. */
static void refuse_if_only_zeros_differ(ptxi_reader *reader, ptxi_word word, const ptxi_name *stem,
                                        uint32_t number, uint32_t range_index) {
    if (word.text[stem->length] != '0')
        return;
    ptxi_phrase usual = {0};
    ptxi_say(&usual, "%s%u", stem->text, number);
    const ptxi_name *plain = ptxi_find_name(reader->module, usual.text, strlen(usual.text));
    if (plain && plain->bindings[PLAIN] > range_index)
        (void)PTXI_REFUSE(reader, word, PTXI_CODE_SYNTAX,
                          "this is another spelling of %s, which a declaration here hides",
                          usual.text);
}

/* Finds the innermost range that holds a name, unless a plain declaration hides it. */
static bool find_in_range(ptxi_reader *reader, ptxi_word word, ptx_operand *operand) {
    numbered parts = split_number(word.text, word.length);
    const ptxi_name *stem = parts.stem_length < word.length
                                ? find_range_stem(reader, word.text, parts.stem_length)
                                : NULL;
    uint32_t index = stem ? first_holding(reader, stem->bindings[RANGE], parts.number) : 0;
    if (!index)
        return false;
    const ptxi_binding *range = binding_at(reader, index);
    uint64_t key = stem_key(stem);
    if (stem->bindings[NUMBERED] > index) {
        const ptxi_name *plain = ptxi_find_name(reader->module, word.text, word.length);
        if (plain && plain->bindings[PLAIN] > index)
            return false;
        refuse_if_only_zeros_differ(reader, word, stem, parts.number, index);
    } else if (key && index == stem->bindings[RANGE]) {
        reader->scopes.stems[ptxi_stem_slot(key)] = (ptxi_stem){key, range->symbol, range->number};
    }
    ptxi_store_operand(
        operand,
        (ptx_operand){.symbol = range->symbol, .index = parts.number, .kind = PTX_OPERAND_NAME});
    return true;
}

static ptx_symbol *find_outside(ptxi_reader *reader, ptxi_name *name, ptxi_place place) {
    if (name->global)
        return ptxi_latest_global(name);
    ptx_special_register special =
        *name->text == '%' ? ptxi_find_special(name->text, name->length) : 0;
    return special ? ptxi_special_symbol(reader->module, special) : await(reader, name, place);
}

bool ptxi_look_up(ptxi_reader *reader, ptxi_word word, ptxi_place place, ptx_operand *operand) {
    if (find_in_range(reader, word, operand))
        return true;
    ptxi_name *name = ptxi_intern(reader->module, word.text, word.length);
    if (!ptxi_got(reader, name))
        return false;
    uint32_t plain = name->bindings[PLAIN];
    const ptxi_snippet *snippet = reader->snippet;
    if (!plain && snippet && snippet->resolve &&
        snippet->resolve(snippet->context, word.text, word.length, operand))
        return true;
    ptx_symbol *symbol =
        plain ? binding_at(reader, plain)->symbol : find_outside(reader, name, place);
    ptxi_store_operand(operand, (ptx_operand){.symbol = symbol, .kind = PTX_OPERAND_NAME});
    return ptxi_got(reader, symbol);
}

void ptxi_end_scopes(ptxi_reader *reader) {
    const ptx_allocator *allocator = &reader->module->arena.allocator;
    ptxi_settle_forwards(reader, NULL);
    unbind_down_to(reader, 0);
    PTXI_ARRAY_FREE(allocator, &reader->scopes.bindings);
    PTXI_ARRAY_FREE(allocator, &reader->scopes.forwards);
    PTXI_ARRAY_FREE(allocator, &reader->scopes.outer);
}
