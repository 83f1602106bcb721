/* .version, .target and .address_size, and how they fit the caller's options. */
#include "validate/rules.h"

#include <inttypes.h>

/* ---- Order ---- */

static void report_missing(ptxi_validator *v, ptx_directive directive, const char *rule,
                           const char *example) {
    const ptx_statement *statement =
        v->report.statement->kind ? v->report.statement : v->version_directive;
    ptxi_span span = statement ? ptxi_statement_span(statement) : (ptxi_span){0};
    const ptx_statement *stray = ptxi_first_directive(&v->module->statements, directive);
    PTXI_ERROR(v, span, HEADER, "%s", rule);
    if (stray) {
        PTXI_NOTE(v, ptxi_statement_span(stray), "%s is here", ptx_directive_name(directive));
        PTXI_HELP(v, "write .version, .target and .address_size first, in that order");
    } else {
        PTXI_HELP(v, "add a line such as `%s`", example);
    }
    v->rules->stage = PTXI_HEADER_BROKEN;
}

static void report_misplaced(ptxi_validator *v, ptx_directive directive) {
    const ptx_statement *statement = v->report.statement;
    const char *name = ptx_directive_name(directive);
    bool is_repeat = directive == PTX_DIRECTIVE_VERSION ||
                     (directive == PTX_DIRECTIVE_ADDRESS_SIZE && v->rules->address_size);
    if (is_repeat) {
        PTXI_ERROR(v, ptxi_statement_span(statement), HEADER, "a module has only one %s", name);
        PTXI_HELP(v, "if modules were joined, keep only the header of the first");
    } else {
        PTXI_ERROR(v, ptxi_statement_span(statement), HEADER, "%s must come directly after %s",
                   name, directive == PTX_DIRECTIVE_TARGET ? ".version" : ".target");
        PTXI_HELP(v, "write .version, .target and .address_size first, in that order");
    }
    v->rules->stage = PTXI_HEADER_BROKEN;
}

void ptxi_validate_header_order(ptxi_validator *v) {
    ptxi_header_stage *stage = &v->rules->stage;
    ptx_directive directive = ptx_statement_directive(v->report.statement);
    if (v->report.statement->kind == PTX_STATEMENT_COMMENT || directive == PTX_DIRECTIVE_LINE)
        return;
    bool is_version = directive == PTX_DIRECTIVE_VERSION;
    bool is_target = directive == PTX_DIRECTIVE_TARGET;
    switch (*stage) {
    case PTXI_BEFORE_VERSION:
        *stage = PTXI_BEFORE_TARGET;
        if (!is_version)
            report_missing(v, PTX_DIRECTIVE_VERSION, "a module must begin with .version",
                           ".version 8.0");
        break;
    case PTXI_BEFORE_TARGET:
        *stage = PTXI_AFTER_TARGET;
        if (!is_target)
            report_missing(v, PTX_DIRECTIVE_TARGET, ".version must be followed by .target",
                           ".target sm_80");
        break;
    case PTXI_AFTER_TARGET:
        if (is_version)
            report_misplaced(v, directive);
        else if (!is_target)
            *stage = PTXI_AFTER_HEADER;
        break;
    case PTXI_AFTER_HEADER:
        if (is_version || is_target || directive == PTX_DIRECTIVE_ADDRESS_SIZE)
            report_misplaced(v, directive);
        break;
    default:
        break;
    }
}

/* ---- .version ---- */

static void advise_version(ptxi_validator *v, ptx_isa_version newest) {
    ptx_requirements needed = PTX_INIT(ptx_requirements);
    if (!v->report.latest)
        return;
    ptx_status status =
        ptx_find_requirements(v->module, ptx_module_target(v->module), NULL, &needed);
    v->report.out_of_memory |= status == PTX_ERROR_MEMORY;
    if (status != PTX_OK)
        return;
    if (needed.version <= newest) {
        PTXI_HELP(v, "nothing in this module needs more than %u.%u, so that version would do",
                  PTXI_VERSION_PARTS(needed.version));
        ptxi_fix_version(v, needed.version);
        return;
    }
    if (needed.version_cause)
        PTXI_NOTE(v, ptxi_statement_span(needed.version_cause), "this needs version %u.%u",
                  PTXI_VERSION_PARTS(needed.version));
    PTXI_HELP(v, "the module needs version %u.%u, so upgrade the toolkit and the driver",
              PTXI_VERSION_PARTS(needed.version));
}

/* ptxas looks a version up as ten times the major plus the minor, so 7.10 exists because 8.0 does.
 * It still orders 7.10 before 8.0. */
static ptx_isa_version carried(ptx_isa_version version) {
    unsigned tenths = PTX_ISA_MAJOR(version) * 10 + PTX_ISA_MINOR(version);
    return PTX_ISA(tenths / 10, tenths % 10);
}

void ptxi_validate_version(ptxi_validator *v) {
    const ptx_statement *directive = v->report.statement;
    if (v->version_directive)
        return;
    uint64_t major = ptxi_number_at(directive, 0);
    uint64_t minor = ptxi_number_at(directive, 1);
    ptx_isa_version version = major < 100 && minor < 100 ? PTX_ISA(major, minor) : 0;
    v->version_directive = directive;
    v->rules->declared_version = version;
    if (v->demands)
        return;
    ptx_isa_version known = ptx_isa_newest_version();
    ptx_isa_version allowed = v->options.max_version;
    ptx_isa_version newest = allowed && allowed < known ? allowed : known;
    ptxi_span span = ptxi_statement_span(directive);
    if (allowed && carried(version) > allowed) {
        PTXI_ERROR(v, span, UNKNOWN_VERSION,
                   "version %u.%u is newer than %u.%u, the newest that the driver takes",
                   PTXI_VERSION_PARTS(version), PTXI_VERSION_PARTS(allowed));
        advise_version(v, newest);
    } else if (version > known) {
        ptxi_warning(&v->report, span, PTXI_CODE_UNKNOWN_VERSION,
                     "version %u.%u is newer than libptx knows, so the module is judged as %u.%u",
                     PTXI_VERSION_PARTS(version), PTXI_VERSION_PARTS(known));
        v->version = known;
    } else if (!major || !ptxi_version_exists(carried(version))) {
        PTXI_ERROR(v, span, UNKNOWN_VERSION, "there is no PTX version %" PRIu64 ".%" PRIu64, major,
                   minor);
        advise_version(v, newest);
    } else {
        /* No release had 5.1, and ptxas takes it for 6.0. */
        v->version = version == PTX_ISA(5, 1) ? PTX_ISA(6, 0) : version;
    }
}

/* ---- .target ---- */

/* The highest plain target below `limit` that a version has, or 0. */
static ptx_target newest_target(ptx_isa_version version, unsigned limit) {
    ptx_target best = 0;
    for (ptx_target target = 1; target < PTXI_TARGET_LIMIT; target++) {
        unsigned number = ptx_target_number(target);
        if (ptx_target_version(target) <= version && !ptxi_target_suffix(target) &&
            number < limit && number % 10 == 0 && number > ptx_target_number(best))
            best = target;
    }
    return best;
}

static void report_target_too_new(ptxi_validator *v, ptxi_span span, ptx_target target) {
    ptx_isa_version first = ptx_target_version(target);
    PTXI_ERROR(v, span, TARGET_VERSION,
               "%s first appears in PTX %u.%u, but the module declares %u.%u",
               ptx_target_name(target), PTXI_VERSION_PARTS(first), PTXI_VERSION_PARTS(v->version));
    PTXI_NOTE(v, ptxi_statement_span(v->version_directive), "the version is declared here");
    ptx_target older = newest_target(v->version, ptx_target_number(target));
    if (older)
        PTXI_HELP(v, "declare .version %u.%u, or target %s", PTXI_VERSION_PARTS(first),
                  ptx_target_name(older));
    ptxi_fix_version(v, first);
}

static void set_target(ptxi_validator *v, const ptx_operand *operand) {
    ptx_target target = ptx_operand_target(operand);
    v->target_directive = v->report.statement;
    if (v->demands || target == v->target)
        return;
    if (v->version && v->version < ptx_target_version(target))
        report_target_too_new(v, ptxi_span_here(v, operand), target);
    if (v->target)
        memset((void *)v->passed, 0, v->module->mnemonic_count * sizeof(ptxi_signature *));
    v->target = target;
}

static void set_texture_mode(ptxi_validator *v, ptxi_span span, ptx_keyword mode) {
    ptx_keyword current = v->rules->texture_mode;
    if (!current && v->report.function)
        current = PTX_KEYWORD_TEXMODE_UNIFIED;
    if (current && current != mode) {
        PTXI_ERROR(v, span, TEXTURE_MODE, "%s conflicts with %s, which is already in force",
                   ptx_keyword_name(mode), ptx_keyword_name(current));
        PTXI_HELP(v, "a module has one texturing mode; name it in the header");
        return;
    }
    v->rules->texture_mode = mode;
    v->texmode_independent = mode == PTX_KEYWORD_TEXMODE_INDEPENDENT;
    if (v->texmode_independent)
        ptxi_check_since(v, span, PTX_ISA(1, 5), 0, "texmode_independent");
}

static void set_option(ptxi_validator *v, const ptx_operand *operand) {
    ptx_keyword option = ptx_operand_keyword(operand);
    ptxi_span span = ptxi_span_here(v, operand);
    switch (option) {
    case PTX_KEYWORD_TEXMODE_UNIFIED:
    case PTX_KEYWORD_TEXMODE_INDEPENDENT:
        set_texture_mode(v, span, option);
        break;
    case PTX_KEYWORD_DEBUG:
        ptxi_check_since(v, span, PTX_ISA(3, 0), 0, "the target option debug");
        ptxi_remember_first(v, &v->rules->debug_option, operand);
        break;
    case PTX_KEYWORD_MAP_F64_TO_F32:
        ptxi_check_removed(v, span, (ptxi_gate){.targets = ptxi_targets_from(13)},
                           "remove it: this target has .f64", "map_f64_to_f32");
        break;
    default:
        PTXI_ERROR(v, span, HEADER, "this is not a target or an option of .target");
        PTXI_HELP(v, "the options are texmode_unified, texmode_independent, debug and "
                     "map_f64_to_f32");
    }
}

void ptxi_validate_target(ptxi_validator *v) {
    const ptx_statement *directive = v->report.statement;
    const ptx_operand *first = ptx_statement_operand(directive, 0);
    v->rules->has_target_in_body |= v->report.function != NULL;
    if (!v->target_directive && !ptx_operand_target(first) && !v->module->has_syntax_errors) {
        PTXI_ERROR(v, ptxi_span_here(v, first), HEADER, ".target must begin with an architecture");
        PTXI_HELP(v, "put one such as sm_80 before the options");
    }
    for (size_t i = 0; i < directive->operand_count; i++) {
        const ptx_operand *operand = &ptxi_operands(directive)[i];
        if (operand->kind == PTX_OPERAND_TARGET)
            set_target(v, operand);
        else
            set_option(v, operand);
    }
}

/* ---- Address size ---- */

void ptxi_report_narrow_address(ptxi_validator *v, ptxi_span span, const char *cause) {
    bool is_declared_wide = v->rules->address_size == 64;
    if (v->rules->reported_narrow_address && !is_declared_wide)
        return;
    v->rules->reported_narrow_address = true;
    if (is_declared_wide) {
        PTXI_ERROR(v, span, NARROW_ADDRESS, "%s, but .address_size is 64", cause);
        PTXI_HELP(v, "keep global and generic addresses in 64-bit registers; 32 bits are enough "
                     "only for .shared, .local, .const and .param");
        return;
    }
    ptxi_diagnose(&v->report, ptxi_toolchain_severity(v), span, PTXI_CODE_NARROW_ADDRESS,
                  "%s, and today's ptxas no longer compiles 32-bit programs", cause);
    PTXI_HELP(v, "generate the module for a 64-bit host, with .address_size 64");
}

void ptxi_validate_address_size(ptxi_validator *v) {
    const ptx_operand *operand = ptx_statement_operand(v->report.statement, 0);
    uint64_t size = ptx_operand_bits(operand);
    if (v->rules->address_size)
        return;
    ptxi_check_directive_since(v);
    v->rules->address_size = size == 32 ? 32 : 64;
    if (size == 32)
        ptxi_report_narrow_address(v, ptxi_span_here(v, operand), "addresses are 32 bits wide");
    else if (size != 64)
        PTXI_ERROR(v, ptxi_span_here(v, operand), HEADER,
                   ".address_size must be 32 or 64, not %" PRIu64, size);
}

/* ---- The caller's options ---- */

/* Only the last target counts. */
static void check_architecture(ptxi_validator *v) {
    ptx_target arch = v->options.arch;
    if (!arch || !v->target || ptx_target_runs_on(v->target, arch))
        return;
    const char *target = ptx_target_name(v->target);
    ptxi_span span = ptxi_return_to(v, (ptxi_site){.statement = v->target_directive});
    const char *reason = "it is a later architecture";
    if (ptx_target_number(v->target) <= ptx_target_number(arch))
        reason = ptxi_target_suffix(v->target) == 'a' ? "an `a` target runs only on itself"
                                                      : "an `f` target runs only in its family";
    PTXI_ERROR(v, span, ARCHITECTURE, "code for %s cannot be assembled for %s: %s", target,
               ptx_target_name(arch), reason);
    PTXI_HELP(v, "assemble it for %s, or generate it for %s", target, ptx_target_name(arch));
}

void ptxi_finish_header(ptxi_validator *v) {
    v->report.function = NULL;
    v->report.statement = NULL;
    if (v->module->has_byte_order_mark) {
        ptxi_diagnose(&v->report, ptxi_toolchain_severity(v), (ptxi_span){ptxi_place_at(0), 3},
                      PTXI_CODE_BYTE_ORDER_MARK,
                      "the text begins with a byte-order mark, which ptxas refuses");
        PTXI_HELP(v, "save it as UTF-8 without a mark; `ptxtool fmt -i` removes it");
    }
    if (v->options.relocatable && v->version)
        ptxi_check_since(v, ptxi_statement_span(v->version_directive), PTX_ISA(3, 1), 0,
                         "relocatable code");
    check_architecture(v);
}
