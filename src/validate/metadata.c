/* .metadata_section, and what trace.mark asks of it. */
#include "validate/rules.h"

#include <inttypes.h>

enum {
    TRACE_DOMAIN = 1
};

typedef struct element {
    UT_hash_handle hh;
    uint64_t index;
} element;

static bool has_element(element *set, uint64_t index) {
    element *found = NULL;
    HASH_FIND(hh, set, &index, sizeof index, found);
    return found;
}

static void add_element(ptxi_validator *v, element **set, const ptx_operand *index) {
    element entry = {.index = ptxi_bits_of(index)};
    if (has_element(*set, entry.index)) {
        PTXI_ERROR(v, ptxi_span_here(v, index), DUPLICATE,
                   "metadata index %" PRIu64 " is already taken", entry.index);
        return;
    }
    ptxi_arena *table_arena = &v->scratch;
    element *added = ptxi_arena_copy(table_arena, &entry, sizeof entry);
    if (added)
        HASH_ADD(hh, *set, index, sizeof added->index, added);
    v->report.out_of_memory |= !added || !PTXI_WAS_ADDED(added);
}

/* An element can be referred to once the next one begins. */
static void check_elements(ptxi_validator *v, const ptx_statement *section) {
    element *set = NULL;
    const ptx_operand *open = NULL;
    for (size_t i = 0; i + 1 < section->operand_count; i++) {
        const ptx_operand *value = &ptxi_operands(section)[i + 1];
        ptx_keyword keyword = ptx_operand_keyword(value - 1);
        if (keyword == PTX_KEYWORD_METADATA && open)
            add_element(v, &set, open);
        if (keyword == PTX_KEYWORD_METADATA)
            open = value;
        if (keyword == PTX_KEYWORD_METADATA_INDEX && !has_element(set, ptxi_bits_of(value)) &&
            !v->report.out_of_memory)
            PTXI_ERROR(v, ptxi_span_here(v, value), DIRECTIVE,
                       "no earlier .metadata has the index %" PRIu64, ptxi_bits_of(value));
    }
    if (open)
        add_element(v, &set, open);
}

/* The number after .metadata_domain, or NULL. */
static const ptx_operand *domain_of(const ptx_statement *section) {
    bool has_domain =
        ptx_operand_keyword(ptx_statement_operand(section, 0)) == PTX_KEYWORD_METADATA_DOMAIN;
    return has_domain ? ptx_statement_operand(section, 1) : NULL;
}

static void check_domain(ptxi_validator *v, const ptx_operand *domain) {
    const ptxi_gate gate = {(ptxi_targets)1 << PTX_SM_107A | (ptxi_targets)1 << PTX_SM_107F,
                            PTX_ISA(9, 5)};
    ptxi_span span = ptxi_span_here(v, domain);
    if (ptxi_bits_of(domain) == TRACE_DOMAIN)
        ptxi_check_needs(v, span, (ptxi_needs){&gate, 1}, ".metadata_domain %d", TRACE_DOMAIN);
    else
        PTXI_ERROR(v, span, DIRECTIVE, "the only domain is %d, that of trace.mark", TRACE_DOMAIN);
}

void ptxi_validate_metadata(ptxi_validator *v) {
    const ptx_statement *section = v->report.statement;
    if (v->rules->metadata) {
        PTXI_ERROR(v, ptxi_statement_span(section), DUPLICATE,
                   "a module has at most one .metadata_section, before any trace.mark");
        PTXI_NOTE(v, ptxi_statement_span(v->rules->metadata), "this comes first");
    } else {
        v->rules->metadata = section;
    }
    if (domain_of(section))
        check_domain(v, domain_of(section));
    check_elements(v, section);
}

void ptxi_check_trace_domain(ptxi_validator *v, const ptxi_signature *signature) {
    (void)signature;
    const ptx_statement *section = v->rules->metadata;
    if (!section) {
        v->rules->metadata = v->report.statement;
    } else if (section->kind == PTX_STATEMENT_DIRECTIVE && !domain_of(section)) {
        PTXI_ERROR(v, ptxi_statement_span(v->report.statement), DIRECTIVE,
                   "trace.mark needs .metadata_domain %d in the module's .metadata_section",
                   TRACE_DOMAIN);
        PTXI_NOTE(v, ptxi_statement_span(section), "the section is here");
    }
}
