/* Looking words up in the ISA, and what it says of targets and special registers. */
#ifndef PTXI_ISA_ISA_H
#define PTXI_ISA_ISA_H

#include "isa/signature.h"

/* Exact look-ups, each 0 for an unknown word. A modifier is given without its dot. */
ptx_opcode ptxi_find_opcode(const char *text, size_t length);
ptx_modifier ptxi_find_modifier(const char *text, size_t length);
ptx_target ptxi_find_target(const char *text, size_t length);
ptx_special_register ptxi_find_special(const char *text, size_t length);

/* The opcode with the longest name that is a dotted prefix of `text`, or 0. Sets *taken to the
 * length of that name. */
ptx_opcode ptxi_find_leading_opcode(const char *text, size_t length, size_t *taken);

/* Whether the opcode and every modifier are values of their enums, and are few enough. */
bool ptxi_is_well_formed(ptx_mnemonic words);

/* Writes "ld.global.f32" and a NUL for a well-formed mnemonic, and returns its length. */
size_t ptxi_spell_mnemonic(ptx_mnemonic words, char text[PTXI_MNEMONIC_TEXT]);

/* Whether any form of the opcode has the modifier. */
bool ptxi_opcode_takes(ptx_opcode opcode, ptx_modifier modifier);

/* The register types and literals that an operand of this type takes. */
uint32_t ptxi_holders_of(ptx_modifier type);

/* .shared for .shared::cta and .shared::cluster, .param for its two, and any other space itself. */
ptx_modifier ptxi_base_space(ptx_modifier space);

bool ptxi_version_exists(ptx_isa_version version);

/* A set of targets, with bit 1 << target for each. */
typedef uint64_t ptxi_targets;

static inline bool ptxi_has_target(ptxi_targets targets, ptx_target target) {
    return targets >> target & 1;
}

/* Every target whose number is at least this. */
ptxi_targets ptxi_targets_from(unsigned number);

/* Targets from the lowest up: sm_100, sm_100f, sm_100a, sm_101. Starts and ends with 0. */
ptx_target ptxi_next_target(ptx_target target);

/* 'a', 'f' or 0. */
char ptxi_target_suffix(ptx_target target);

/* It holds at this version or a later one, on any of these targets. */
typedef struct ptxi_gate {
    ptxi_targets targets;
    ptx_isa_version version;
} ptxi_gate;

/* Gates, one of which must hold. */
typedef struct ptxi_needs {
    const ptxi_gate *gates;
    size_t count;
} ptxi_needs;

/* The first version at which the needs hold on a target, or PTXI_NEVER. Target 0 is any. */
#define PTXI_NEVER (~(ptx_isa_version)0)
ptx_isa_version ptxi_first_version(ptxi_needs needs, ptx_target target);

/* The smallest unit within which a special register is one value. */
typedef enum ptxi_variation {
    PTXI_VARIES_LAUNCH,
    PTXI_VARIES_CLUSTER,
    PTXI_VARIES_BLOCK,
    PTXI_VARIES_WARP,
    PTXI_VARIES_THREAD,
    PTXI_VARIES_TIME
} ptxi_variation;

typedef struct ptxi_special_info {
    uint64_t low; /* Its values, where `high` is not 0. */
    uint64_t high;
    uint32_t legacy_types; /* Holders: narrower types that it may be read as. */
    ptxi_rows gates;
    uint16_t type;
    uint8_t variation;
    bool is_vector;
} ptxi_special_info;

const ptxi_special_info *ptxi_special_info_of(ptx_special_register special);

#endif
