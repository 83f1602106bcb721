/* What the groups of rules share. */
#ifndef PTXI_VALIDATE_VALIDATOR_H
#define PTXI_VALIDATE_VALIDATOR_H

#include "isa/isa.h"
#include "model/report.h"
#include "sema/reach.h"

#include <ptx/validate.h>

/* The two arguments of "%u.%u". */
#define PTXI_VERSION_PARTS(version) PTX_ISA_MAJOR(version), PTX_ISA_MINOR(version)

typedef struct ptxi_validator {
    ptxi_report report; /* Its function and statement follow the walk. */
    const ptx_module *module;
    ptx_validate_options options;
    ptxi_arena scratch; /* Freed when the run ends. */

    /* The header in force. Where the version or the target is 0, gates on it pass. */
    ptx_isa_version version;
    ptx_target target;
    const ptx_statement *version_directive;
    const ptx_statement *target_directive;
    bool texmode_independent;

    /* While requirements are being found, gates are recorded here and not judged. */
    struct ptxi_demands *demands;
    /* By mnemonic id: the signature whose gates last held. Clear it when the target changes. */
    const ptxi_signature **passed;
    /* If set, these statements at module scope are judged after the header, and no others. */
    const ptxi_statements *part;
    /* Set by the run: whether something in what was judged bears on code that does not refer to it,
     * and whether something is judged by more than what it refers to. */
    bool constrains_module;
    bool depends_on_module;
    /* What the rules for headers, declarations and functions keep for themselves. */
    struct ptxi_module_rules *rules;
} ptxi_validator;

/* ---- validate.c ---- */

/* Applies every rule to the module. The caller sets report, module, options, scratch, demands and
 * part, and zeroes the rest. */
void ptxi_apply_rules(ptxi_validator *v);

/* Reports a use of an undeclared name. Nothing for a PTXI_BROKEN one. */
void ptxi_report_undeclared(ptxi_validator *v, const ptx_operand *operand);

/* ---- gates.c ---- */

/* Each says whether the header allows a feature, and if not reports what would. The format names
 * the feature, as the subject of "needs". Every version or target condition goes through these, so
 * that ptx_find_requirements sees it. */
bool ptxi_check_needs(ptxi_validator *v, ptxi_span span, ptxi_needs needs, const char *format, ...)
    PTXI_PRINTF(4);
/* From this version (or 0) on, and on targets of this number (or 0) and above. */
bool ptxi_check_since(ptxi_validator *v, ptxi_span span, ptx_isa_version version, unsigned sm,
                      const char *format, ...) PTXI_PRINTF(5);
/* For report.statement, which is a directive. */
bool ptxi_check_directive_since(ptxi_validator *v);

/* The reverse: refused where the gate holds. `advice` may be NULL. */
bool ptxi_check_removed(ptxi_validator *v, ptxi_span span, ptxi_gate gate, const char *advice,
                        const char *format, ...) PTXI_PRINTF(5);

/* Adds a change of the .version to the latest diagnostic's fix. */
void ptxi_fix_version(ptxi_validator *v, ptx_isa_version version);

/* ---- requirements.c ---- */

/* Narrows the headers that are left by a gate of report.statement. Only while `demands` is set. */
void ptxi_record_demand(ptxi_validator *v, ptxi_needs needs, bool is_removal);

/* ---- instruction/ ---- */

/* The text of report.statement's mnemonic, or its first word if there are spaces in it. */
ptxi_span ptxi_mnemonic_span(const ptxi_validator *v);

/* Checks report.statement against the ISA description: guard, modifiers, operands, gates and the
 * named checks. Returns the signature that it fits, or NULL after reporting why none does.
 * Sets *names_symbol to false if it can name no variable in memory and no function. */
const ptxi_signature *ptxi_check_instruction(ptxi_validator *v, bool *names_symbol);

/* Records that report.statement cannot be compiled with fewer registers than this. */
void ptxi_need_registers(ptxi_validator *v, uint64_t count);

/* The named checks of the description. Each examines report.statement, which fits `signature`. */
#define PTXI_DECLARE_CHECK(name)                                                                   \
    void ptxi_check_##name(ptxi_validator *v, const ptxi_signature *signature);
PTXI_EACH_CHECK(PTXI_DECLARE_CHECK)

/* Warns, at an operand of the current statement, of a literal that loses its value in that type,
 * and then gives false. */
bool ptxi_check_float_literal(ptxi_validator *v, const ptx_operand *at, ptx_operand_kind kind,
                              uint64_t bits, ptx_modifier type);

#endif
