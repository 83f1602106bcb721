/* .pragma. Inside a function, ptxas ignores one that it does not know. */
#include "validate/rules.h"

#include <limits.h>
#include <stdlib.h>

typedef struct body_pragma {
    const char *name;
    ptx_isa_version version;
    unsigned sm;
    const char *argument; /* What it takes, or NULL. */
    long long least;
} body_pragma;

static const body_pragma spilling = {"enable_smem_spilling", PTX_ISA(8, 7), 75, NULL, 0};
static const body_pragma frequency = {"frequency", PTX_ISA(9, 0), 0, "a positive integer", 1};
static const body_pragma byte_mask = {"used_bytes_mask", PTX_ISA(8, 3), 50, "an integer",
                                      LLONG_MIN};

static const body_pragma *find_body_pragma(const char *text) {
    const body_pragma *const all[] = {&spilling, &frequency, &byte_mask};
    for (size_t i = 0; i < PTXI_COUNT(all); i++)
        if (strncmp(text, all[i]->name, strlen(all[i]->name)) == 0)
            return all[i];
    return NULL;
}

static void check_argument(ptxi_validator *v, const ptx_operand *string,
                           const body_pragma *pragma) {
    const char *text = string->string + strlen(pragma->name);
    text += *text != '\0';
    char *end = NULL;
    long long value = strtoll(text, &end, 0);
    if (*text && !*end && value >= pragma->least)
        return;
    PTXI_ERROR(v, ptxi_span_here(v, string), PRAGMA, "the pragma %s takes %s", pragma->name,
               pragma->argument);
    PTXI_HELP(v, "write it as in \"%s 15\"", pragma->name);
}

static void check_spilling(ptxi_validator *v, const ptx_operand *string) {
    ptxi_span span = ptxi_span_here(v, string);
    if (v->report.function->kind != PTX_FUNCTION_ENTRY) {
        PTXI_ERROR(v, span, PRAGMA, "the pragma %s is only for kernels", spilling.name);
    } else if (ptxi_is_compiled_apart(v)) {
        PTXI_ERROR(v, span, PRAGMA, "the pragma %s cannot be used in %s code", spilling.name,
                   v->options.relocatable ? "relocatable" : "debug");
    } else {
        ptxi_resources *resources = ptxi_resources_here(v);
        if (resources)
            ptxi_remember_first(v, &resources->spilling, string);
    }
}

static void check_string(ptxi_validator *v, const ptx_operand *string, bool is_in_body) {
    const body_pragma *pragma = find_body_pragma(string->string);
    ptxi_span span = ptxi_span_here(v, string);
    if (!pragma) {
        if (v->report.function || strcmp(string->string, "nounroll") == 0)
            return;
        PTXI_ERROR(v, span, PRAGMA, "there is no pragma \"%s\" for a whole module", string->string);
        PTXI_HELP(v, "only \"nounroll\" may stand at module scope");
    } else if (!is_in_body) {
        PTXI_ERROR(v, span, PRAGMA, "the pragma %s belongs in the body of a function",
                   pragma->name);
    } else if (ptxi_check_since(v, span, pragma->version, pragma->sm, "the pragma %s",
                                pragma->name)) {
        if (pragma == &spilling)
            check_spilling(v, string);
        else
            check_argument(v, string, pragma);
    }
}

void ptxi_validate_pragma(ptxi_validator *v, bool is_in_body) {
    const ptx_statement *directive = v->report.statement;
    ptxi_check_directive_since(v);
    for (size_t i = 0; i < directive->operand_count; i++)
        if (ptxi_operands(directive)[i].kind == PTX_OPERAND_STRING)
            check_string(v, &ptxi_operands(directive)[i], is_in_body);
}
