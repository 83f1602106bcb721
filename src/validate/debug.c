/* .file, .loc, .section and @@DWARF. */
#include "validate/rules.h"

#include <inttypes.h>

/* A set of file numbers, or of source locations. */
typedef struct ptxi_number_set {
    UT_hash_handle hh;
    uint32_t key[3];
    const ptx_statement *statement;
} ptxi_number_set;

static ptxi_number_set key_of(const ptx_statement *statement, size_t first, size_t count) {
    ptxi_number_set entry = {.statement = statement};
    for (size_t i = 0; i < count; i++)
        entry.key[i] = (uint32_t)ptxi_number_at(statement, first + i);
    return entry;
}

static const ptxi_number_set *find(ptxi_number_set *set, const ptxi_number_set *wanted) {
    ptxi_number_set *found = NULL;
    HASH_FIND(hh, set, wanted->key, sizeof wanted->key, found);
    return found;
}

/* Adds an entry, unless an equal one is there to return. */
static const ptxi_number_set *insert(ptxi_validator *v, ptxi_number_set **set,
                                     ptxi_number_set entry) {
    const ptxi_number_set *found = find(*set, &entry);
    if (found)
        return found;
    ptxi_arena *table_arena = &v->scratch;
    ptxi_number_set *added = ptxi_arena_copy(table_arena, &entry, sizeof entry);
    if (added)
        HASH_ADD(hh, *set, key, sizeof added->key, added);
    v->report.out_of_memory |= !added || !PTXI_WAS_ADDED(added);
    return NULL;
}

/* ---- .file and .loc ---- */

static void check_file(ptxi_validator *v, const ptx_statement *file) {
    const ptxi_number_set *other = insert(v, &v->rules->files, key_of(file, 0, 1));
    if (other) {
        PTXI_ERROR(v, ptxi_span_here(v, ptx_statement_operand(file, 0)), DUPLICATE,
                   "file number %" PRIu32 " is already taken", other->key[0]);
        PTXI_NOTE(v, ptxi_statement_span(other->statement), "it is given here");
    }
    if (file->operand_count > 2)
        ptxi_check_since(v, ptxi_span_here(v, &ptxi_operands(file)[2]), PTX_ISA(3, 2), 0,
                         "a timestamp in .file");
}

static void keep(ptxi_validator *v, ptxi_sites *sites, const ptx_operand *operand) {
    v->report.out_of_memory |= !PTXI_PUSH(&v->scratch.allocator, sites, ptxi_here(v, operand));
}

/* Locations are indexed only once an inlined_at asks about one. */
static void check_inlining(ptxi_validator *v, const ptx_statement *loc) {
    ptxi_module_rules *rules = v->rules;
    if (v->version && v->version < PTX_ISA(4, 0))
        return; /* Until then, ptxas skips whatever follows the column. */
    ptxi_check_since(v, ptxi_statement_span(loc), PTX_ISA(7, 0), 0, "inlined_at");
    keep(v, &rules->inlined_locations, &ptxi_operands(loc)[PTXI_LOC_FUNCTION_NAME]);
    for (size_t i = 0; i < rules->unindexed_locations.count; i++)
        insert(v, &rules->locations, key_of(rules->unindexed_locations.items[i].statement, 0, 3));
    rules->unindexed_locations.count = 0;
    ptxi_number_set site = key_of(loc, PTXI_LOC_INLINED_AT, 3);
    if (find(rules->locations, &site) || v->module->has_syntax_errors || v->report.out_of_memory)
        return;
    PTXI_ERROR(v, ptxi_span_here(v, &ptxi_operands(loc)[PTXI_LOC_INLINED_AT]), DEBUG_INFO,
               "no earlier .loc has the location that inlined_at names");
    PTXI_HELP(v, "put `.loc %" PRIu32 " %" PRIu32 " %" PRIu32 "` before this", site.key[0],
              site.key[1], site.key[2]);
}

static void check_function_name(ptxi_validator *v, ptxi_site site) {
    const ptx_symbol *symbol = ptxi_named(site.operand);
    if (!symbol || (symbol->kind == PTX_SYMBOL_LABEL && !symbol->owner) ||
        strcmp(ptxi_name_of(symbol), ".debug_str") == 0)
        return;
    PTXI_ERROR(v, ptxi_return_to(v, site), DEBUG_INFO,
               "function_name takes .debug_str or a label in a section, but %s is %s",
               ptxi_name_of(symbol), ptxi_phrase_kind(symbol).text);
}

/* Each code block is three operands, of which the second is its file. */
static void check_intermediate_source(ptxi_validator *v, const ptx_statement *section) {
    ptxi_check_directive_since(v);
    for (size_t i = 1; i < section->operand_count && !v->module->has_syntax_errors; i += 3) {
        ptxi_number_set file = key_of(section, i, 1);
        if (!find(v->rules->files, &file))
            PTXI_ERROR(v, ptxi_span_here(v, &ptxi_operands(section)[i]), DEBUG_INFO,
                       "no earlier .file has the number %" PRIu32, file.key[0]);
    }
}

/* ---- Sections ---- */

void ptxi_validate_section_label(ptxi_validator *v, const ptx_symbol *label) {
    ptxi_span span = ptxi_symbol_span(label);
    ptxi_check_since(v, span, PTX_ISA(7, 0), 0, "a label in a section");
    if (!label->earlier)
        return;
    PTXI_ERROR(v, span, DUPLICATE, "%s is already a label in a section", ptxi_name_of(label));
    ptxi_note_declaration(&v->report, label->earlier);
}

static void check_number(ptxi_validator *v, const ptx_operand *operand, uint64_t bits,
                         unsigned width) {
    bool is_negative = (int64_t)bits < 0 && !(operand->flags & PTX_FLAG_UNSIGNED);
    if (is_negative)
        ptxi_check_since(v, ptxi_span_here(v, operand), PTX_ISA(7, 5), 0,
                         "a negative number in a section");
    if (width == 64)
        return;
    /* ptxas looks only at the low 32 bits of a positive number. */
    uint64_t values = UINT64_C(1) << width;
    if (is_negative ? -bits <= values / 2 : (uint32_t)bits < values)
        return;
    PTXI_ERROR(v, ptxi_span_here(v, operand), DEBUG_INFO, "%s%" PRIu64 " does not fit in .b%u",
               is_negative ? "-" : "", is_negative ? -bits : bits, width);
}

static void check_label_value(ptxi_validator *v, const ptx_operand *operand, unsigned width) {
    ptxi_span span = ptxi_span_here(v, operand);
    if (width < 32)
        PTXI_ERROR(v, span, DEBUG_INFO, "an address needs .b32 or .b64, not .b%u", width);
    else if (operand->kind == PTX_OPERAND_DIFFERENCE)
        ptxi_check_since(v, span, PTX_ISA(7, 5), 0, "a difference of labels");
    else if (ptxi_has_offset(operand))
        ptxi_check_since(v, span, PTX_ISA(3, 2), 0, "a label with an offset");
}

static void check_data(ptxi_validator *v, const ptx_statement *data) {
    unsigned width = 8U << (data->directive - PTX_DIRECTIVE_B8);
    for (size_t i = 0; i < data->operand_count; i++) {
        const ptx_operand *operand = &ptxi_operands(data)[i];
        if (operand->kind == PTX_OPERAND_INTEGER)
            check_number(v, operand, ptxi_bits_of(operand), width);
        else
            check_label_value(v, operand, width);
    }
}

void ptxi_validate_debug_directive(ptxi_validator *v) {
    const ptx_statement *statement = v->report.statement;
    ptxi_span span = ptxi_statement_span(statement);
    switch (statement->directive) {
    case PTX_DIRECTIVE_FILE:
        check_file(v, statement);
        break;
    case PTX_DIRECTIVE_LOC:
        if (statement->operand_count > PTXI_LOC_INLINED_AT)
            check_inlining(v, statement);
        keep(v, &v->rules->unindexed_locations, NULL);
        break;
    case PTX_DIRECTIVE_LOC_INTERMEDIATE:
        ptxi_check_directive_since(v);
        break;
    case PTX_DIRECTIVE_INTERMEDIATE_SOURCE:
        check_intermediate_source(v, statement);
        break;
    case PTX_DIRECTIVE_SECTION:
        v->rules->has_section = true;
        ptxi_check_directive_since(v);
        break;
    case PTX_DIRECTIVE_B8:
    case PTX_DIRECTIVE_B16:
    case PTX_DIRECTIVE_B32:
    case PTX_DIRECTIVE_B64:
        check_data(v, statement);
        break;
    case PTX_DIRECTIVE_DWARF_SECTION:
    case PTX_DIRECTIVE_DWARF_B8:
    case PTX_DIRECTIVE_DWARF_B16:
    case PTX_DIRECTIVE_DWARF_B32:
    case PTX_DIRECTIVE_DWARF_B64:
        if (!v->rules->has_dwarf_line)
            ptxi_check_before(v, span, PTX_ISA(2, 0), "@@DWARF", "put the data in a .section");
        v->rules->has_dwarf_line = true;
        break;
    case PTX_DIRECTIVE_LINE:
        break;
    default:
        PTXI_ERROR(v, span, DIRECTIVE, "%s belongs between a function's parameters and its body",
                   ptx_directive_name(statement->directive));
    }
}

void ptxi_finish_debug(ptxi_validator *v) {
    ptxi_module_rules *rules = v->rules;
    for (size_t i = 0; i < rules->inlined_locations.count; i++)
        check_function_name(v, rules->inlined_locations.items[i]);
    if (!rules->debug_option.statement || rules->has_section)
        return;
    PTXI_ERROR(v, ptxi_return_to(v, rules->debug_option), DEBUG_INFO,
               "the target option debug needs debug information, and there is no .section");
    PTXI_HELP(v, "remove the option; .file and .loc work without it");
}
