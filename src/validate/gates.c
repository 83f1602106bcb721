/* Version and target conditions: judging them against the header, and saying what would do. */
#include "isa/wording.h"
#include "sema/directives.h"
#include "validate/validator.h"

static void note_directive(ptxi_validator *v, const ptx_statement *directive, const char *what) {
    if (directive && directive->place && directive != v->report.statement)
        ptxi_note(&v->report, ptxi_statement_span(directive), "the %s is set here", what);
}

void ptxi_fix_version(ptxi_validator *v, ptx_isa_version version) {
    const ptx_statement *directive = v->version_directive;
    if (directive && directive->text_length)
        ptxi_fix(&v->report, (ptxi_span){directive->place, directive->text_length},
                 ".version %u.%u", PTXI_VERSION_PARTS(version));
}

static void fix_target(ptxi_validator *v, ptx_target target) {
    const ptx_operand *written = ptx_statement_operand(v->target_directive, 0);
    if (ptx_operand_target(written))
        ptxi_fix(&v->report, ptxi_operand_span(v->target_directive, written), "%s",
                 ptx_target_name(target));
}

/* The nearest target that would do is better advice than the lowest. */
static ptx_target advised_target(const ptxi_validator *v, ptxi_targets targets) {
    ptx_target later =
        ptxi_lowest_target(targets & ptxi_targets_from(ptx_target_number(v->target)));
    return later ? later : ptxi_lowest_target(targets);
}

static void report_target(ptxi_validator *v, ptxi_span span, ptxi_needs needs,
                          const char *subject) {
    ptxi_targets targets = 0;
    for (size_t i = 0; i < needs.count; i++)
        targets |= needs.gates[i].targets;
    ptxi_error(&v->report, span, PTXI_CODE_NEEDS_TARGET,
               "%s needs .target %s, but the target is %s", subject,
               ptxi_list_targets(targets).text, ptx_target_name(v->target));
    note_directive(v, v->target_directive, "target");
    ptx_target advised = advised_target(v, targets);
    ptx_isa_version version = ptxi_first_version(needs, advised);
    version = version > ptx_target_version(advised) ? version : ptx_target_version(advised);
    if (ptx_target_number(advised) < ptx_target_number(v->target))
        ptxi_help(&v->report, "later targets do not inherit it: write .target %s, or do without it",
                  ptx_target_name(advised));
    else if (v->version && version > v->version)
        ptxi_help(&v->report, "write .version %u.%u and .target %s", PTXI_VERSION_PARTS(version),
                  ptx_target_name(advised));
    else
        ptxi_help(&v->report, "write .target %s", ptx_target_name(advised));
    if (v->version && version > v->version)
        ptxi_fix_version(v, version);
    fix_target(v, advised);
}

static bool check_needs(ptxi_validator *v, ptxi_span span, ptxi_needs needs, const char *format,
                        va_list arguments) PTXI_VPRINTF(4);
static bool check_needs(ptxi_validator *v, ptxi_span span, ptxi_needs needs, const char *format,
                        va_list arguments) {
    if (v->demands) {
        ptxi_record_demand(v, needs, false);
        return true;
    }
    ptx_isa_version first = ptxi_first_version(needs, v->target);
    if (first != PTXI_NEVER && (!v->version || first <= v->version))
        return true;
    ptxi_phrase subject = {0};
    ptxi_say_list(&subject, format, arguments);
    if (first == PTXI_NEVER) {
        report_target(v, span, needs, subject.text);
        return false;
    }
    ptxi_error(&v->report, span, PTXI_CODE_NEEDS_VERSION,
               "%s needs .version %u.%u or later, but the version is %u.%u", subject.text,
               PTXI_VERSION_PARTS(first), PTXI_VERSION_PARTS(v->version));
    note_directive(v, v->version_directive, "version");
    ptxi_help(&v->report, "write .version %u.%u", PTXI_VERSION_PARTS(first));
    ptxi_fix_version(v, first);
    return false;
}

bool ptxi_check_needs(ptxi_validator *v, ptxi_span span, ptxi_needs needs, const char *format,
                      ...) {
    va_list arguments;
    va_start(arguments, format);
    bool holds = check_needs(v, span, needs, format, arguments);
    va_end(arguments);
    return holds;
}

bool ptxi_check_since(ptxi_validator *v, ptxi_span span, ptx_isa_version version, unsigned sm,
                      const char *format, ...) {
    if (!v->demands && v->version >= version && ptx_target_number(v->target) >= sm)
        return true;
    ptxi_gate gate = {ptxi_targets_from(sm), version};
    va_list arguments;
    va_start(arguments, format);
    bool holds = check_needs(v, span, (ptxi_needs){&gate, 1}, format, arguments);
    va_end(arguments);
    return holds;
}

bool ptxi_check_directive_since(ptxi_validator *v) {
    const ptx_statement *directive = v->report.statement;
    const ptxi_directive_info *info = ptxi_directive_info_of(directive->directive);
    return ptxi_check_since(v, ptxi_statement_span(directive), info->version, info->sm, "%s",
                            info->name);
}

bool ptxi_check_removed(ptxi_validator *v, ptxi_span span, ptxi_gate gate, const char *advice,
                        const char *format, ...) {
    if (v->demands)
        ptxi_record_demand(v, (ptxi_needs){&gate, 1}, true);
    if (v->demands || !v->version || v->version < gate.version ||
        !ptxi_has_target(gate.targets, v->target))
        return true;
    ptxi_phrase message = {0};
    va_list arguments;
    va_start(arguments, format);
    ptxi_say_list(&message, format, arguments);
    va_end(arguments);
    ptxi_say(&message, " is not allowed");
    if (gate.targets != ptxi_targets_from(0))
        ptxi_say(&message, " on %s", ptxi_list_targets(gate.targets).text);
    if (gate.version)
        ptxi_say(&message, " from .version %u.%u on", PTXI_VERSION_PARTS(gate.version));
    ptxi_error(&v->report, span, PTXI_CODE_REMOVED, "%s", message.text);
    if (advice && *advice)
        ptxi_help(&v->report, "%s", advice);
    return false;
}
