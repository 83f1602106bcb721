/* Writing .version, .target and .address_size. */
#include "builder/value.h"

static ptx_statement *find(const ptx_builder *b, ptx_directive directive) {
    return (ptx_statement *)ptxi_first_directive(&b->module->statements, directive);
}

static void set_version(ptx_statement *directive, ptx_isa_version version) {
    ptx_operand *numbers = ptxi_operands(directive);
    numbers[0] = (ptx_operand){.kind = PTX_OPERAND_INTEGER, .bits = PTX_ISA_MAJOR(version)};
    numbers[1] = (ptx_operand){.kind = PTX_OPERAND_INTEGER, .bits = PTX_ISA_MINOR(version)};
}

static void set_target(ptx_statement *directive, ptx_target target) {
    for (size_t i = 0; i < directive->operand_count; i++)
        if (ptxi_operands(directive)[i].kind == PTX_OPERAND_TARGET)
            ptxi_operands(directive)[i] = (ptx_operand){.kind = PTX_OPERAND_TARGET, .bits = target};
}

/* Adds what is missing, with values that the caller replaces. */
static void add_missing(ptx_builder *b, ptx_statement **version, ptx_statement **target) {
    ptx_isa_version newest = ptx_isa_newest_version();
    if (!*version)
        *version = ptxi_build_directive(
            b, b->module->statements.end.next, PTX_DIRECTIVE_VERSION,
            PTXI_LIST(ptx_value, (ptx_int(PTX_ISA_MAJOR(newest)), ptx_int(PTX_ISA_MINOR(newest)))));
    if (*target || !*version)
        return;
    ptx_statement *position = (*version)->next;
    *target =
        ptxi_build_directive(b, position, PTX_DIRECTIVE_TARGET,
                             PTXI_LIST(ptx_value, (ptx_literal(PTX_OPERAND_TARGET, PTX_SM_20))));
    if (!find(b, PTX_DIRECTIVE_ADDRESS_SIZE))
        (void)ptxi_build_directive(b, position, PTX_DIRECTIVE_ADDRESS_SIZE,
                                   PTXI_LIST(ptx_value, (ptx_int(64))));
}

static ptx_isa_version later_of(ptx_isa_version one, ptx_isa_version other) {
    return one > other ? one : other;
}

bool ptxi_header_allows(const ptx_builder *b, ptx_mnemonic mnemonic, ptx_target otherwise) {
    ptx_target target = b->options.target ? b->options.target : ptx_module_target(b->module);
    return ptx_mnemonic_is_legal(
        mnemonic, b->options.version ? b->options.version : ptx_module_version(b->module),
        target ? target : otherwise);
}

/* Whether a copy or a new target may need a later version than the module has. */
static bool may_need_later_version(const ptx_builder *b, ptx_isa_version own) {
    bool is_new_target = b->options.target && b->options.target != ptx_module_target(b->module);
    return !b->options.version && (is_new_target || b->copied_version > own);
}

ptx_status ptxi_complete_header(ptx_builder *b) {
    ptx_statement *version = find(b, PTX_DIRECTIVE_VERSION);
    ptx_statement *target = find(b, PTX_DIRECTIVE_TARGET);
    ptx_isa_version own = ptx_module_version(b->module);
    bool chooses_version = version ? may_need_later_version(b, own) : !b->options.version;
    bool chooses_target = !target && !b->options.target;
    add_missing(b, &version, &target);
    if (!version || !target || b->stopped)
        return PTX_ERROR_MEMORY;
    if (b->options.version)
        set_version(version, b->options.version);
    if (b->options.target)
        set_target(target, b->options.target);
    if (!chooses_version && !chooses_target)
        return PTX_OK;

    /* Where nothing fits the caller's own target, the validator explains it best. */
    ptx_requirements lowest = PTX_INIT(ptx_requirements);
    ptx_status status = ptx_find_requirements(b->module, ptx_module_target(b->module),
                                              chooses_target ? b->report.list : NULL, &lowest);
    if (status == PTX_ERROR_INVALID && !chooses_target)
        lowest.version = own ? b->copied_version : ptx_isa_newest_version();
    else if (status != PTX_OK)
        return status;
    if (chooses_target)
        set_target(target, lowest.target);
    /* ptxas has no relocatable mode before 3.1. */
    ptx_isa_version least = b->validation.relocatable ? PTX_ISA(3, 1) : 0;
    least = later_of(least, ptx_target_version(ptx_module_target(b->module)));
    if (chooses_version && later_of(least, lowest.version) > own)
        set_version(version, later_of(least, lowest.version));
    return PTX_OK;
}
