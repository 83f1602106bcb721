/* Declarations of variables: their types, shapes, state spaces, linkage and attributes. */
#include "validate/rules.h"

enum {

    LAST_BANK = 10,
    MOST_PARAMETER_ALIGNMENT = 128
};

/* ---- Types ---- */

static bool is_kernel_parameter(const ptxi_validator *v, const ptx_symbol *symbol) {
    return ptxi_marks_of(v, symbol) & PTXI_MARK_INPUT &&
           ptx_function_kind_of(symbol->owner) == PTX_FUNCTION_ENTRY;
}

static void check_opaque(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    const char *type = ptx_modifier_name(variable->type);
    ptxi_span span = ptxi_symbol_span(symbol);
    ptxi_check_since(v, span, PTX_ISA(1, 5), 0, ".%s", type);
    if (variable->vector) {
        PTXI_ERROR(v, span, VARIABLE_TYPE, "there are no vectors of .%s", type);
    } else if (!is_kernel_parameter(v, symbol) &&
               (symbol->owner || variable->space != PTX_GLOBAL)) {
        PTXI_ERROR(v, span, VARIABLE_SPACE,
                   "a .%s must be .global at module scope, or a parameter of a kernel", type);
        PTXI_HELP(v, "elsewhere, hold its handle in a .u64");
    } else if (variable->linkage == PTX_LINKAGE_COMMON) {
        PTXI_ERROR(v, span, LINKAGE, "a .%s cannot be .common", type);
    } else if (variable->type == PTX_SAMPLERREF && !v->texmode_independent) {
        PTXI_ERROR(v, span, TEXTURE_MODE, "a .samplerref needs the independent texturing mode");
        PTXI_HELP(v, "add texmode_independent to .target");
    }
}

static void check_predicate(ptxi_validator *v, const ptx_symbol *symbol) {
    if (symbol->register_bit)
        return;
    PTXI_ERROR(v, ptxi_symbol_span(symbol), VARIABLE_TYPE,
               "%s cannot be .pred: a predicate is a single register", ptxi_name_of(symbol));
    PTXI_HELP(v, symbol->variable->space == PTX_REG
                     ? "declare a range of registers, as in .reg .pred p<4>"
                     : "keep it in an integer, and convert with selp and setp");
}

static void check_shape(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    ptxi_span span = ptxi_symbol_span(symbol);
    unsigned bits = variable->vector ? variable->vector * ptx_type_bits(variable->type) : 0;
    if (bits > PTXI_WIDEST_VECTOR) {
        PTXI_ERROR(v, span, VARIABLE_TYPE, "%s is %u bits wide, but a vector has at most %d",
                   ptxi_phrase_type(variable).text, bits, PTXI_WIDEST_VECTOR);
        PTXI_HELP(v, "use an array, or several variables");
    } else if (variable->space == PTX_REG && variable->rank) {
        PTXI_ERROR(v, span, VARIABLE_SPACE, "%s is an array, so it cannot be in .reg",
                   ptxi_name_of(symbol));
        PTXI_HELP(v, "declare a range such as %s<4>, or put the array in .local",
                  ptxi_name_of(symbol));
    } else if (variable->space == PTX_PARAM && !variable->rank &&
               (variable->vector || variable->type == PTX_F16X2)) {
        PTXI_ERROR(v, span, VARIABLE_TYPE, "a .param variable cannot be %s",
                   ptxi_phrase_type(variable).text);
        unsigned bytes = (unsigned)ptx_variable_bytes(variable);
        PTXI_HELP(v, "declare it .align %u .b8 %s[%u]", bytes, ptxi_name_of(symbol), bytes);
    }
}

void ptxi_validate_type(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    ptxi_span span = ptxi_symbol_span(symbol);
    if (variable->type == PTX_PRED)
        check_predicate(v, symbol);
    else if (ptxi_is_opaque(variable->type))
        check_opaque(v, symbol);
    else if (!symbol->register_bit)
        check_shape(v, symbol);
    /* ptxas gates neither an array of .b128 nor a vector of .f16x2. */
    if (variable->type == PTX_B128 && !variable->rank)
        ptxi_check_since(v, span, PTX_ISA(8, 3), 70, "the type .b128");
    if (variable->type == PTX_F16X2 && !variable->vector)
        ptxi_check_since(v, span, PTX_ISA(4, 2), 53, "the type .f16x2");
    if (variable->space == PTX_PARAM && variable->align > MOST_PARAMETER_ALIGNMENT &&
        !is_kernel_parameter(v, symbol))
        PTXI_ERROR(v, span, ALIGNMENT, "%s is aligned to %u bytes, but a call allows at most %d",
                   ptxi_name_of(symbol), variable->align, MOST_PARAMETER_ALIGNMENT);
}

void ptxi_validate_alignment(ptxi_validator *v, ptxi_span span, uint32_t alignment) {
    if (!(alignment & (alignment - 1)))
        return;
    uint32_t below = 1U << (31 - __builtin_clz(alignment));
    PTXI_ERROR(v, span, ALIGNMENT, "an alignment must be a power of two, and %u is not", alignment);
    PTXI_HELP(v, "write .align %u or .align %llu", below, 2ULL * below);
}

static void check_dimensions(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    ptxi_span span = ptxi_symbol_span(symbol);
    for (size_t i = 1; i < variable->rank; i++) {
        if (!variable->dimensions[i] || variable->dimensions[i] == PTX_UNSIZED) {
            PTXI_ERROR(v, span, ARRAY_SIZE, "dimension %zu of %s must be at least 1", i + 1,
                       ptxi_name_of(symbol));
            return;
        }
    }
    if (!ptxi_is_unsized(variable) || variable->initializer ||
        variable->linkage == PTX_LINKAGE_EXTERN)
        return;
    PTXI_ERROR(v, span, ARRAY_SIZE, "the array %s has no size", ptxi_name_of(symbol));
    PTXI_HELP(v, variable->space == PTX_SHARED
                     ? "give it one, or declare it .extern at module scope to size it at launch"
                     : "give it one; only an .extern or initialized array may go without");
}

/* ---- State spaces ---- */

static void check_old_texture(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    ptxi_span span = ptxi_symbol_span(symbol);
    if (!ptxi_check_before(v, span, PTX_ISA(1, 5), "the .tex space", "declare a .global .texref"))
        return;
    if (symbol->owner)
        PTXI_ERROR(v, span, VARIABLE_SPACE, "a .tex variable must be at module scope");
    else if ((variable->type != PTX_U32 && variable->type != PTX_U64) || variable->vector ||
             variable->rank)
        PTXI_ERROR(v, span, VARIABLE_TYPE, "a .tex variable must be .u32 or .u64, not %s",
                   ptxi_phrase_type(variable).text);
}

/* Up to 1.3 these are a kernel's parameters. From 2.0 they are the arguments of calls. */
static void check_param_variable(ptxi_validator *v, const ptx_symbol *symbol) {
    ptxi_span span = ptxi_symbol_span(symbol);
    ptx_isa_version version = v->rules->declared_version;
    if (!symbol->owner) {
        PTXI_ERROR(v, span, VARIABLE_SPACE, "a .param variable cannot be at module scope");
        PTXI_HELP(v, "move it into a parameter list, or into the body that makes the call");
    } else if (symbol->owner->kind == PTX_FUNCTION_ENTRY && version && version < PTX_ISA(1, 4)) {
        ptxi_check_before(v, span, PTX_ISA(1, 4), "a kernel parameter in the body", NULL);
        ptxi_mark(v, symbol, PTXI_MARK_INPUT);
    } else {
        ptxi_check_since(v, span, PTX_ISA(2, 0), 0, "a .param variable in a body");
    }
}

void ptxi_validate_bank_number(ptxi_validator *v, ptxi_span span, uint32_t bank) {
    if (!ptxi_check_before(v, span, PTX_ISA(2, 2), "a numbered .const bank", "write plain .const"))
        return;
    if (bank > LAST_BANK)
        PTXI_ERROR(v, span, VARIABLE_SPACE, "there is no .const bank %u; the last is %d", bank,
                   LAST_BANK);
    else if (bank)
        ptxi_check_since(v, span, PTX_ISA(1, 5), 0, ".const[%u]", bank);
}

static void check_bank(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    ptxi_span span = ptxi_symbol_span(symbol);
    size_t errors = v->report.error_count;
    ptxi_validate_bank_number(v, span, variable->bank);
    bool is_open = variable->linkage == PTX_LINKAGE_EXTERN && ptxi_is_unsized(variable);
    if (errors == v->report.error_count && is_open != (variable->bank != 0))
        PTXI_ERROR(v, span, VARIABLE_SPACE,
                   ".extern arrays without a size go in banks 1 to %d, and all else in bank 0",
                   LAST_BANK);
}

static void check_space(ptxi_validator *v, const ptx_symbol *symbol) {
    ptx_modifier space = symbol->variable->space;
    if (space == PTX_PARAM) {
        check_param_variable(v, symbol);
    } else if (space == PTX_TEX) {
        check_old_texture(v, symbol);
    } else if (symbol->variable->has_bank) {
        check_bank(v, symbol);
    } else if ((space == PTX_REG || space == PTX_LOCAL) && !symbol->owner) {
        if (ptxi_check_before(v, ptxi_symbol_span(symbol), PTX_ISA(3, 0),
                              space == PTX_REG ? ".reg at module scope" : ".local at module scope",
                              "move it into a function, or make it .global"))
            ptxi_remember_first(v, &v->rules->abi_breaker, NULL);
    }
}

/* ---- Linkage and attributes ---- */

void ptxi_validate_linkage(ptxi_validator *v, ptxi_span span, ptx_linkage linkage) {
    if (linkage == PTX_LINKAGE_WEAK)
        ptxi_check_since(v, span, PTX_ISA(3, 1), 0, ".weak");
    else if (linkage == PTX_LINKAGE_COMMON)
        ptxi_check_since(v, span, PTX_ISA(5, 0), 0, ".common");
}

void ptxi_validate_unified(ptxi_validator *v, ptxi_span span) {
    if (!ptxi_check_since(v, span, PTX_ISA(8, 0), 90, "the attribute .unified") ||
        v->options.relocatable)
        return;
    PTXI_ERROR(v, span, LINKAGE, "the attribute .unified is only for relocatable code");
    PTXI_HELP(v, "assemble with -c, and link the result");
}

static void check_global_only(ptxi_validator *v, const ptx_symbol *symbol, const char *word) {
    if (symbol->variable->space != PTX_GLOBAL)
        PTXI_ERROR(v, ptxi_symbol_span(symbol), VARIABLE_SPACE,
                   "only a .global variable can be %s, and %s is %s", word, ptxi_name_of(symbol),
                   ptxi_phrase_kind(symbol).text);
}

static void check_attributes(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptx_variable *variable = symbol->variable;
    ptxi_span span = ptxi_symbol_span(symbol);
    ptxi_validate_linkage(v, span, variable->linkage);
    if (variable->linkage == PTX_LINKAGE_COMMON)
        check_global_only(v, symbol, ".common");
    if (variable->is_managed) {
        ptxi_check_since(v, span, PTX_ISA(4, 0), 30, "the attribute .managed");
        check_global_only(v, symbol, ".managed");
    }
    if (variable->unified) {
        check_global_only(v, symbol, ".unified");
        ptxi_validate_unified(v, span);
    }
    if (variable->is_pointer || variable->pointee_align)
        PTXI_ERROR(v, span, PARAMETER, "only a parameter of a kernel can have .ptr");
    if (variable->linkage && symbol->owner)
        PTXI_ERROR(v, span, LINKAGE, "%s is inside a function, so it can have no linkage",
                   ptxi_name_of(symbol));
}

void ptxi_validate_variable(ptxi_validator *v, const ptx_symbol *symbol) {
    ptxi_validate_name(v, symbol);
    check_space(v, symbol);
    ptxi_validate_type(v, symbol);
    ptxi_validate_alignment(v, ptxi_symbol_span(symbol), symbol->variable->align);
    check_dimensions(v, symbol);
    check_attributes(v, symbol);
    if (symbol->variable->initializer)
        ptxi_validate_initializer(v, symbol);
}
