/* What the description says of modifiers, versions, targets and special registers. */
#include "isa/tables.h"

static const ptxi_modifier_info *modifier_info(ptx_modifier modifier) {
    return &ptxi_modifiers[(unsigned)modifier < PTXI_MODIFIER_LIMIT ? modifier : 0];
}

static const ptxi_target_info *target_info(ptx_target target) {
    return &ptxi_target_infos[(unsigned)target < PTXI_TARGET_LIMIT ? target : 0];
}

ptx_modifier_class ptx_modifier_class_of(ptx_modifier modifier) {
    return (ptx_modifier_class)modifier_info(modifier)->modifier_class;
}

unsigned ptx_type_bits(ptx_modifier type) {
    return modifier_info(type)->bits;
}

ptx_type_kind ptx_type_kind_of(ptx_modifier type) {
    return (ptx_type_kind)modifier_info(type)->type_kind;
}

bool ptx_type_is_signed(ptx_modifier type) {
    return modifier_info(type)->is_signed;
}

unsigned ptx_type_lanes(ptx_modifier type) {
    return modifier_info(type)->lanes;
}

uint32_t ptxi_holders_of(ptx_modifier type) {
    return modifier_info(type)->holders;
}

ptx_modifier ptxi_base_space(ptx_modifier space) {
    if (space == PTX_SHARED_CTA || space == PTX_SHARED_CLUSTER)
        return PTX_SHARED;
    return space == PTX_PARAM_ENTRY || space == PTX_PARAM_FUNC ? PTX_PARAM : space;
}

ptx_isa_version ptx_isa_newest_version(void) {
    return ptxi_versions[0];
}

bool ptxi_version_exists(ptx_isa_version version) {
    for (const uint16_t *known = ptxi_versions; *known; known++)
        if (*known == version)
            return true;
    return false;
}

unsigned ptx_target_number(ptx_target target) {
    return target_info(target)->number;
}

ptx_isa_version ptx_target_version(ptx_target target) {
    return target_info(target)->version;
}

char ptxi_target_suffix(ptx_target target) {
    return target_info(target)->suffix;
}

bool ptx_target_runs_on(ptx_target target, ptx_target arch) {
    const ptxi_target_info *code = target_info(target);
    const ptxi_target_info *gpu = target_info(arch);
    if (!code->number || !gpu->number)
        return false;
    if (code->suffix == 'a')
        return gpu->suffix == 'a' && gpu->gpu == code->gpu;
    if (code->suffix == 'f')
        return gpu->gpu == code->gpu || (gpu->family == code->family && gpu->gpu > code->gpu);
    return gpu->gpu >= code->number;
}

static unsigned rank_of(ptx_target target) {
    const ptxi_target_info *info = target_info(target);
    return 3U * info->number + (info->suffix != 0) + (info->suffix == 'a');
}

ptx_target ptxi_next_target(ptx_target target) {
    ptx_target next = PTX_TARGET_NONE;
    for (ptx_target other = 1; other < PTXI_TARGET_LIMIT; other++)
        if (rank_of(other) > rank_of(target) && (!next || rank_of(other) < rank_of(next)))
            next = other;
    return next;
}

ptxi_targets ptxi_targets_from(unsigned number) {
    ptxi_targets targets = 0;
    for (unsigned target = 1; target < PTXI_TARGET_LIMIT; target++)
        targets |= (ptxi_targets)(ptxi_target_infos[target].number >= number) << target;
    return targets;
}

ptx_isa_version ptxi_first_version(ptxi_needs needs, ptx_target target) {
    ptx_isa_version first = PTXI_NEVER;
    for (size_t i = 0; i < needs.count; i++)
        if ((!target || needs.gates[i].targets >> target & 1) && needs.gates[i].version < first)
            first = needs.gates[i].version;
    return first;
}

const ptxi_special_info *ptxi_special_info_of(ptx_special_register special) {
    return &ptxi_specials[special];
}
