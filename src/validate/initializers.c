/* Initial values: their nesting, their types, and the addresses that they may hold. */
#include "validate/rules.h"

#include <inttypes.h>

typedef struct initializer {
    ptxi_validator *v;
    const ptx_symbol *symbol;
    const ptx_variable *variable;
    ptxi_node *node;
    ptxi_node_notes *notes;
} initializer;

static ptxi_span span_of(const initializer *in, const ptx_operand *value) {
    return ptxi_span_here(in->v, value);
}

static bool is_list(const ptx_operand *value) {
    return value->kind == PTX_OPERAND_VECTOR || value->kind == PTX_OPERAND_PACKED;
}

static void report_type(const initializer *in, const ptx_operand *value, const char *found,
                        const char *help) {
    PTXI_ERROR(in->v, span_of(in, value), INITIALIZER, "%s holds .%s values, but this is %s",
               ptxi_name_of(in->symbol), ptx_modifier_name(in->variable->type), found);
    PTXI_HELP(in->v, "%s", help);
}

/* ---- Numbers and addresses ---- */

bool ptxi_check_float_literal(ptxi_validator *v, const ptx_operand *at, ptx_operand_kind kind,
                              uint64_t bits, ptx_modifier type) {
    if (!ptxi_loses_value(kind, bits, type))
        return true;
    ptxi_warning(&v->report, ptxi_span_here(v, at), PTXI_CODE_FLOAT_LITERAL,
                 "0f%08" PRIX64
                 " is not converted to .f64: its bits are padded, which makes another number",
                 bits);
    ptxi_help(&v->report, "write 0d%016" PRIX64,
              ptx_float_to_bits(PTX_F64, ptx_float_from_bits(PTX_F32, bits)));
    return false;
}

static void check_number(const initializer *in, const ptx_operand *value, ptx_operand_kind kind) {
    ptx_modifier type = in->variable->type;
    ptx_type_kind kind_of_type = ptxi_scalar_kind(type);
    bool is_integer = kind == PTX_OPERAND_INTEGER;
    in->notes->holds_data = true;
    if (type == PTX_F16 || type == PTX_F16X2) {
        PTXI_ERROR(in->v, span_of(in, value), INITIALIZER,
                   "there are no initial values of type .%s", ptx_modifier_name(type));
        PTXI_HELP(in->v, "declare %s .b%u, and give its bits", ptxi_name_of(in->symbol),
                  ptx_type_bits(type));
    } else if (kind_of_type == PTX_TYPE_FLOAT && is_integer) {
        report_type(in, value, "an integer", "write it with a decimal point, as in 1.0");
    } else if (kind_of_type == PTX_TYPE_INTEGER && !is_integer) {
        report_type(in, value, "a floating-point number", "write an integer, or change the type");
    } else if (value->kind != PTX_OPERAND_PACKED) {
        ptxi_check_float_literal(in->v, value, kind, ptx_operand_bits(value), type);
    }
    for (size_t i = 0; type == PTX_F64 && value->kind == PTX_OPERAND_PACKED && i < value->count;
         i++)
        if (!ptxi_check_float_literal(in->v, value, kind, ptx_operand_packed_bits(value, i), type))
            break;
}

static void check_function_address(const initializer *in, const ptx_operand *value) {
    ptxi_validator *v = in->v;
    const ptx_symbol *function = ptxi_symbol_of(value);
    ptxi_span span = span_of(in, value);
    if (ptxi_is_kernel(function))
        ptxi_check_since(v, span, PTX_ISA(3, 1), 35, "a kernel as an initial value");
    else
        ptxi_check_since(v, span, PTX_ISA(2, 1), 20, "a function as an initial value");
    if (value->kind == PTX_OPERAND_GENERIC || ptxi_has_offset(value)) {
        PTXI_ERROR(v, span, INITIALIZER, "the address of a function takes no %s",
                   value->kind == PTX_OPERAND_GENERIC ? "generic()" : "offset");
        PTXI_HELP(v, "write just %s", ptxi_name_of(function));
    }
    ptxi_add_call_target(v, in->node, function);
}

static void check_variable_address(const initializer *in, const ptx_operand *value) {
    ptxi_validator *v = in->v;
    const ptx_symbol *symbol = ptxi_symbol_of(value);
    ptx_modifier space = ptxi_space_of(symbol);
    ptxi_span span = span_of(in, value);
    in->notes->holds_data = true;
    if (symbol == in->symbol && !symbol->earlier) {
        PTXI_ERROR(v, span, INITIALIZER, "%s is not yet declared in its own initializer",
                   ptxi_name_of(symbol));
        PTXI_HELP(v, "put an .extern declaration of it first, and make this one .visible");
    } else if (space != PTX_GLOBAL && space != PTX_CONST) {
        PTXI_ERROR(v, span, INITIALIZER, "%s is %s, so it has no address to be initialized with",
                   ptxi_phrase_name(value).text, ptxi_phrase_kind(symbol).text);
        ptxi_note_declaration(&v->report, symbol);
        PTXI_HELP(v, "an initializer may name only functions, and .global and .const variables");
    } else if (value->kind == PTX_OPERAND_GENERIC) {
        ptxi_check_since(v, span, PTX_ISA(3, 1), 0, "generic()");
    } else {
        ptxi_check_since(v, span, PTX_ISA(2, 1), 0, "an address as an initial value");
    }
}

static void check_address(const initializer *in, const ptx_operand *value, bool is_masked) {
    const ptx_symbol *symbol = ptxi_symbol_of(value);
    ptx_modifier type = in->variable->type;
    if (symbol->kind == PTX_SYMBOL_UNDECLARED) {
        ptxi_report_undeclared(in->v, value);
        return;
    }
    if (symbol->kind == PTX_SYMBOL_FUNCTION)
        check_function_address(in, value);
    else
        check_variable_address(in, value);
    if (type != PTX_U64 && type != PTX_U32 && !(type == PTX_U8 && is_masked))
        report_type(in, value, "an address",
                    is_masked ? "declare it .u8" : "declare it .u64, the type of an address");
}

static bool is_address(const ptx_operand *value) {
    return value->kind == PTX_OPERAND_NAME || value->kind == PTX_OPERAND_GENERIC;
}

static void check_mask(const initializer *in, const ptx_operand *value) {
    const ptx_operand *masked = &value->items[1];
    uint64_t mask = ptx_operand_bits(&value->items[0]);
    ptxi_span span = span_of(in, value);
    if (!mask || mask != UINT64_C(0xFF) << (__builtin_ctzll(mask) & ~7)) {
        PTXI_ERROR(in->v, span, INITIALIZER, "the mask 0x%" PRIx64 " does not pick one whole byte",
                   mask);
        PTXI_HELP(in->v, "the masks are 0xff, 0xff00 and so on up to 0xff00000000000000");
    }
    if (is_address(masked)) {
        ptxi_check_since(in->v, span, PTX_ISA(7, 1), 0, "a mask in an initializer");
        check_address(in, masked, true);
    } else if (masked->kind == PTX_OPERAND_INTEGER) {
        ptxi_check_since(in->v, span, PTX_ISA(7, 2), 0, "a mask of a number");
        check_number(in, masked, PTX_OPERAND_INTEGER);
    } else {
        PTXI_ERROR(in->v, span, INITIALIZER, "a mask applies to an address or an integer");
    }
}

static void check_scalar(const initializer *in, const ptx_operand *value) {
    if (ptxi_is_literal(value))
        check_number(in, value, value->kind);
    else if (is_address(value))
        check_address(in, value, false);
    else if (value->kind == PTX_OPERAND_MASK)
        check_mask(in, value);
    else if (is_list(value))
        report_type(in, value, "a list", "there is one level of braces for each dimension");
    else
        report_type(in, value, "not a number or an address",
                    "only a .texref, .samplerref or .surfref has named fields");
}

/* ---- Textures, samplers and surfaces ---- */

#define FIELD(name) (1U << PTX_KEYWORD_##name)

static uint32_t fields_of(ptx_modifier type) {
    uint32_t image = FIELD(WIDTH) | FIELD(HEIGHT) | FIELD(DEPTH) | FIELD(CHANNEL_DATA_TYPE) |
                     FIELD(CHANNEL_ORDER) | FIELD(ARRAY_SIZE);
    uint32_t sampling =
        FIELD(FILTER_MODE) | FIELD(ADDR_MODE_0) | FIELD(ADDR_MODE_1) | FIELD(ADDR_MODE_2);
    if (type == PTX_SURFREF)
        return image | FIELD(MEMORY_LAYOUT);
    if (type == PTX_SAMPLERREF)
        return sampling | FIELD(FORCE_UNNORMALIZED_COORDS);
    return image | sampling | FIELD(NORMALIZED_COORDS) | FIELD(NUM_MIPMAP_LEVELS) |
           FIELD(NUM_SAMPLES);
}

static void check_field(const initializer *in, const ptx_operand *field) {
    ptx_keyword name = ptx_operand_keyword(&field->items[0]);
    ptxi_span span = span_of(in, field);
    if (!(fields_of(in->variable->type) >> name & 1))
        PTXI_ERROR(in->v, span, INITIALIZER, "a .%s has no field %s",
                   ptx_modifier_name(in->variable->type), name ? ptx_keyword_name(name) : "here");
    else if (name == PTX_KEYWORD_CHANNEL_DATA_TYPE || name == PTX_KEYWORD_CHANNEL_ORDER)
        ptxi_check_since(in->v, span, PTX_ISA(2, 1), 0, "the field %s", ptx_keyword_name(name));
}

static void check_fields(const initializer *in, const ptx_operand *value) {
    const char *type = ptx_modifier_name(in->variable->type);
    size_t count = ptx_operand_count(value);
    size_t most = (size_t)__builtin_popcount(fields_of(in->variable->type));
    bool is_named = is_list(value);
    for (size_t i = 0; is_named && i < count; i++) {
        const ptx_operand *field = ptx_operand_item(value, i);
        is_named = ptx_operand_kind_of(field) == PTX_OPERAND_FIELD;
        if (is_named)
            check_field(in, field);
    }
    if (!is_named) {
        PTXI_ERROR(in->v, span_of(in, value), INITIALIZER, "a .%s is initialized by named fields",
                   type);
        PTXI_HELP(in->v, "write them as in { %s }",
                  in->variable->type == PTX_SAMPLERREF ? "filter_mode = nearest" : "width = 64");
    } else if (count > most) {
        PTXI_ERROR(in->v, span_of(in, value), INITIALIZER, "a .%s has %zu fields, not %zu", type,
                   most, count);
    }
}

/* ---- Nesting ---- */

static size_t depth_of(const ptx_variable *variable) {
    return variable->rank + (variable->vector != 0);
}

static bool check_length(const initializer *in, const ptx_operand *list, size_t level) {
    const ptx_variable *variable = in->variable;
    const char *name = ptxi_name_of(in->symbol);
    size_t count = ptx_operand_count(list);
    ptxi_span span = span_of(in, list);
    if (level == variable->rank) {
        if (count != variable->vector)
            PTXI_ERROR(in->v, span, INITIALIZER, "%s is a vector of %u, but this gives %zu value%s",
                       name, variable->vector, count, ptxi_plural(count));
        return count == variable->vector;
    }
    bool is_open = level == 0 && ptxi_is_unsized(variable);
    if (is_open && !count)
        PTXI_ERROR(in->v, span, INITIALIZER, "%s takes its size from this list, which is empty",
                   name);
    else if (!is_open && count > variable->dimensions[level])
        PTXI_ERROR(in->v, span, INITIALIZER, "%s has room for %" PRIu64 " here, but this gives %zu",
                   name, variable->dimensions[level], count);
    else
        return true;
    return false;
}

static void report_missing_braces(const initializer *in, const ptx_operand *value) {
    size_t depth = depth_of(in->variable);
    PTXI_ERROR(in->v, span_of(in, value), INITIALIZER,
               "%s is %s, so its values need %zu level%s of braces", ptxi_name_of(in->symbol),
               ptxi_phrase_type(in->variable).text, depth, ptxi_plural(depth));
}

/* Checks a value that stands inside `level` braces, and says whether its items are still to do. */
static bool enter(const initializer *in, const ptx_operand *value, size_t level) {
    size_t depth = depth_of(in->variable);
    bool is_opaque = ptxi_is_opaque(in->variable->type);
    bool has_fields = ptx_operand_kind_of(ptx_operand_item(value, 0)) == PTX_OPERAND_FIELD;
    if (is_opaque && (level == depth || has_fields)) {
        check_fields(in, value);
    } else if (level == depth) {
        check_scalar(in, value);
    } else if (!is_list(value)) {
        report_missing_braces(in, value);
    } else if (check_length(in, value, level) && value->count) {
        if (value->kind == PTX_OPERAND_VECTOR)
            return true;
        if (is_opaque || level + 1 < depth)
            report_missing_braces(in, value);
        else
            check_number(in, value, ptx_operand_packed_kind(value));
    }
    return false;
}

typedef struct open_list {
    const ptx_operand *next;
    const ptx_operand *end;
} open_list;

/* Stops at the first fault, since a table tends to repeat it. */
static void check_values(const initializer *in) {
    ptxi_validator *v = in->v;
    open_list *lists = ptxi_arena_zeroed(&v->scratch, depth_of(in->variable) + 1, sizeof *lists);
    v->report.out_of_memory |= !lists;
    if (!lists)
        return;
    size_t errors = v->report.error_count;
    size_t level = 0;
    lists[0] = (open_list){in->variable->initializer, in->variable->initializer + 1};
    while (errors == v->report.error_count && (level || lists[0].next != lists[0].end)) {
        if (lists[level].next == lists[level].end) {
            level--;
            continue;
        }
        const ptx_operand *value = lists[level].next++;
        if (enter(in, value, level) && value->count)
            lists[++level] = (open_list){value->items, value->items + value->count};
    }
}

void ptxi_validate_initializer(ptxi_validator *v, const ptx_symbol *symbol) {
    ptxi_node *node = ptxi_intern_node(&v->rules->graph, symbol);
    initializer in = {v, symbol, symbol->variable, node, ptxi_notes_on(v, node)};
    ptxi_span span = ptxi_symbol_span(symbol);
    if (in.variable->space != PTX_GLOBAL && in.variable->space != PTX_CONST) {
        PTXI_ERROR(v, span, INITIALIZER, "%s is %s, so it cannot have an initializer",
                   ptxi_name_of(symbol), ptxi_phrase_kind(symbol).text);
        PTXI_HELP(v, "only .global and .const variables can; set this one with an instruction");
    } else if (in.variable->linkage == PTX_LINKAGE_EXTERN) {
        PTXI_ERROR(v, span, INITIALIZER, "%s is .extern, so it cannot have an initializer",
                   ptxi_name_of(symbol));
        PTXI_HELP(v, "make it .visible to define it here");
    } else if (in.notes) {
        check_values(&in);
    }
}
