/* The lowest header that fits a module: the validator's own walk, with its gates recorded. */
#include "validate/validator.h"

/* The versions that a target is left with, and the statements that narrowed them. */
typedef struct window {
    ptx_isa_version first;
    ptx_isa_version end; /* The first that is too new. */
    const ptx_statement *first_cause;
    const ptx_statement *closed_by; /* Set once none is left. */
} window;

struct ptxi_demands {
    window windows[PTXI_TARGET_LIMIT];
};

static ptx_isa_version later_of(ptx_isa_version a, ptx_isa_version b) {
    return a > b ? a : b;
}

void ptxi_record_demand(ptxi_validator *v, ptxi_needs needs, bool is_removal) {
    for (ptx_target target = 1; target < PTXI_TARGET_LIMIT; target++) {
        window *open = &v->demands->windows[target];
        if (open->closed_by)
            continue;
        ptx_isa_version version = ptxi_first_version(needs, target);
        if (is_removal && version < open->end) {
            open->end = version;
        } else if (!is_removal && version > open->first) {
            open->first = version;
            open->first_cause = v->report.statement;
        }
        if (later_of(open->first, ptx_target_version(target)) >= open->end)
            open->closed_by = v->report.statement;
    }
}

static bool gather(const ptx_module *module, struct ptxi_demands *demands) {
    for (size_t i = 0; i < PTXI_TARGET_LIMIT; i++)
        demands->windows[i] = (window){.end = PTXI_NEVER};
    ptxi_validator v = {.report = {.module = module},
                        .module = module,
                        .options = {.size = sizeof v.options, .relocatable = true},
                        .demands = demands};
    ptxi_arena_init(&v.scratch, &module->arena.allocator);
    ptxi_apply_rules(&v);
    ptxi_arena_free(&v.scratch);
    return !v.report.out_of_memory;
}

/* The two ruled out the highest targets, and `other` may be NULL. The later one gets the error. */
static ptx_status report_conflict(const ptx_module *module, ptx_diagnostics *diagnostics,
                                  const ptx_statement *last, const ptx_statement *other) {
    if (other && other->place > last->place)
        return report_conflict(module, diagnostics, other, last);
    ptxi_report report = {.module = module, .list = diagnostics, .statement = last};
    ptxi_error(&report, ptxi_statement_span(last), PTXI_CODE_NO_COMMON_TARGET,
               "no %s allows this statement%s", other ? ".version and .target" : "target that high",
               other ? " together with the rest of the module" : "");
    if (other)
        ptxi_note(&report, ptxi_statement_span(other), "this rules out the targets that would");
    ptxi_help(&report, "put code for different targets in separate modules");
    return ptxi_report_status(&report);
}

ptx_status ptx_find_requirements(const ptx_module *module, ptx_target at_least,
                                 ptx_diagnostics *diagnostics, ptx_requirements *requirements) {
    if (!module || !requirements || (at_least && !ptx_target_name(at_least)))
        return PTX_ERROR_ARGUMENT;
    struct ptxi_demands demands;
    if (!gather(module, &demands))
        return PTX_ERROR_MEMORY;
    const ptx_statement *cause = NULL;
    const ptx_statement *other_cause = NULL;
    ptx_target target = at_least ? at_least : ptxi_next_target(PTX_TARGET_NONE);
    while (demands.windows[target].closed_by) {
        other_cause = demands.windows[target].closed_by == cause ? other_cause : cause;
        cause = demands.windows[target].closed_by;
        target = ptxi_next_target(target);
        if (!target)
            return report_conflict(module, diagnostics, cause, other_cause);
    }
    const window *open = &demands.windows[target];
    bool is_forced = ptx_target_version(target) > open->first;
    ptx_requirements found = {.version = later_of(open->first, ptx_target_version(target)),
                              .target = target,
                              .version_cause = is_forced ? cause : open->first_cause,
                              .target_cause = cause,
                              .target_forces_version = is_forced};
    return ptxi_fill_sized(requirements, &found, sizeof found) ? PTX_OK : PTX_ERROR_ARGUMENT;
}
