/* Facts about the instruction set. Every string returned here is static. */
#ifndef PTX_ISA_H
#define PTX_ISA_H

#include <ptx/base.h>

/* Generated from the ISA description. In each enum, 0 means none.
 *   ptx_opcode            PTX_OP_ADD, PTX_OP_MAD_LO: all the words that ptxas takes as the name
 *   ptx_modifier          PTX_F32, PTX_GLOBAL, PTX_RN, PTX_SHARED_CTA: types and spaces included
 *   ptx_modifier_class    PTX_CLASS_TYPE, PTX_CLASS_SPACE, PTX_CLASS_ROUNDING
 *   ptx_target            PTX_SM_80, PTX_SM_90A
 *   ptx_special_register  PTX_SREG_TID, PTX_SREG_CLOCK64 */
#include <ptx/enums.h>

PTX_BEGIN_DECLS

/* A PTX ISA version. Later ones are greater, and 0 means none. */
typedef unsigned ptx_isa_version;
#define PTX_ISA(major, minor) ((ptx_isa_version)((major)*100 + (minor)))
#define PTX_ISA_MAJOR(version) ((version) / 100)
#define PTX_ISA_MINOR(version) ((version) % 100)

/* The newest version that this library knows. */
PTX_API ptx_isa_version ptx_isa_newest_version(void);

/* Spellings: "mad.lo", "shared::cta" (no leading dot), "sm_90a", "%tid". */
PTX_API const char *ptx_opcode_name(ptx_opcode opcode);
PTX_API const char *ptx_modifier_name(ptx_modifier modifier);
PTX_API const char *ptx_target_name(ptx_target target);
PTX_API const char *ptx_special_register_name(ptx_special_register special);

/* The value with that spelling, or 0. */
PTX_API ptx_opcode ptx_opcode_named(const char *name);
PTX_API ptx_modifier ptx_modifier_named(const char *name);
PTX_API ptx_target ptx_target_named(const char *name);
PTX_API ptx_special_register ptx_special_register_named(const char *name);

/* The class that a modifier belongs to. */
PTX_API ptx_modifier_class ptx_modifier_class_of(ptx_modifier modifier);

/* The width of a type: 32 for PTX_F16X2, 1 for PTX_PRED, 0 for what is not a type. */
PTX_API unsigned ptx_type_bits(ptx_modifier type);

/* What the values of a type are. For a packed type such as PTX_F16X2, what each lane is. */
typedef enum ptx_type_kind {
    PTX_TYPE_NONE = 0, /* The modifier is not a type. */
    PTX_TYPE_PREDICATE = 1,
    PTX_TYPE_BITS = 2, /* Untyped, as PTX_B32 is. */
    PTX_TYPE_INTEGER = 3,
    PTX_TYPE_FLOAT = 4,
    PTX_TYPE_FIXED_POINT = 5,
    PTX_TYPE_OPAQUE = 6 /* A texture, a sampler or a surface. */
} ptx_type_kind;

/* The kind of a type. */
PTX_API ptx_type_kind ptx_type_kind_of(ptx_modifier type);

/* Whether a type has negative values: PTX_S32 and PTX_F32 do; PTX_B32 and PTX_UE8M0 do not. */
PTX_API bool ptx_type_is_signed(ptx_modifier type);

/* How many values a type packs: 2 for PTX_F16X2, 1 for PTX_F32, 0 for what is not a type. */
PTX_API unsigned ptx_type_lanes(ptx_modifier type);

/* Between a number and its bits in a floating-point type, such as PTX_F16 or PTX_E4M3; for a packed
 * type, in one of its elements. The first rounds to nearest. Both give 0 for any other type. */
PTX_API uint64_t ptx_float_to_bits(ptx_modifier type, double value);
PTX_API double ptx_float_from_bits(ptx_modifier type, uint64_t bits);

/* The number in a target's name: 90 for sm_90a. */
PTX_API unsigned ptx_target_number(ptx_target target);

/* The first version that has the target. */
PTX_API ptx_isa_version ptx_target_version(ptx_target target);

/* Whether a module with `.target target` can be assembled for the GPU `arch`. */
PTX_API bool ptx_target_runs_on(ptx_target target, ptx_target arch);

/* An opcode with its modifiers, as in ld.global.f32. The array stays the caller's. */
typedef struct ptx_mnemonic {
    ptx_opcode opcode;
    const ptx_modifier *modifiers;
    size_t modifier_count;
} ptx_mnemonic;

/* The most modifiers that a mnemonic can have. */
#define PTX_MAX_MODIFIERS 24

/* Whether some operands make the mnemonic legal at that version and target. 0 stands for any. */
PTX_API bool ptx_mnemonic_is_legal(ptx_mnemonic mnemonic, ptx_isa_version version,
                                   ptx_target target);

/* Whether it is legal, or more modifiers after its own would make it so. An editor offers those
 * modifiers that keep this true. */
PTX_API bool ptx_mnemonic_can_be_legal(ptx_mnemonic mnemonic, ptx_isa_version version,
                                       ptx_target target);

/* What an instruction does with an operand: a set of these bits. */
typedef enum ptx_access {
    PTX_ACCESS_READ = 1,  /* Reads its registers, those of an address included. */
    PTX_ACCESS_WRITE = 2, /* Writes its registers. */
    PTX_ACCESS_LOAD = 4,  /* Reads the memory that it addresses. */
    PTX_ACCESS_STORE = 8  /* Writes the memory that it addresses. */
} ptx_access;

/* What lies behind an operand that addresses memory. */
typedef enum ptx_memory_kind {
    PTX_MEMORY_NONE = 0,
    PTX_MEMORY_DATA = 1,          /* Ordinary bytes. */
    PTX_MEMORY_MBARRIER = 2,      /* An mbarrier object. */
    PTX_MEMORY_TENSOR = 3,        /* A box of a tensor, which a tensor map describes. */
    PTX_MEMORY_TENSOR_MEMORY = 4, /* The tensor memory of tcgen05, which is in no state space. */
    PTX_MEMORY_IMAGE = 5,         /* A texture or a surface. */
    PTX_MEMORY_FABRIC = 6         /* Memory at an endpoint of the fabric. */
} ptx_memory_kind;

/* The ptx_access bits of operand `index`, when the mnemonic is given `operand_count` operands.
 * 0 where no form takes that many. */
PTX_API unsigned ptx_mnemonic_access(ptx_mnemonic mnemonic, size_t operand_count, size_t index);

/* What an instruction does besides computing its result: a set of these bits. */
typedef enum ptx_effect {
    PTX_EFFECT_BRANCH = 1 << 0,
    PTX_EFFECT_CALL = 1 << 1,
    PTX_EFFECT_RETURN = 1 << 2,
    PTX_EFFECT_EXIT = 1 << 3, /* Ends the thread, or the whole kernel. */
    PTX_EFFECT_LOAD = 1 << 4,
    PTX_EFFECT_STORE = 1 << 5,
    PTX_EFFECT_ATOMIC = 1 << 6,
    PTX_EFFECT_BLOCK_BARRIER = 1 << 7,   /* Arrives at a barrier of the thread block. */
    PTX_EFFECT_CLUSTER_BARRIER = 1 << 8, /* Arrives or waits at the barrier of the cluster. */
    PTX_EFFECT_COLLECTIVE = 1 << 9,      /* Threads of a warp take part together. */
    PTX_EFFECT_ALIGNED = 1 << 10,        /* Every thread of the warp must run this very one. */
    PTX_EFFECT_FENCE = 1 << 11,
    PTX_EFFECT_PROXY_FENCE = 1 << 12, /* Orders the async proxy with ordinary accesses. */
    PTX_EFFECT_ASYNC = 1 << 13,       /* Starts work that completes later. */
    PTX_EFFECT_ASYNC_PROXY = 1 << 14, /* Reaches memory through the async proxy. */
    PTX_EFFECT_COMMIT = 1 << 15,      /* Closes a group of async work, or ties it to an mbarrier. */
    PTX_EFFECT_WAIT = 1 << 16,        /* Waits for, or tests, async work or a barrier. */
    /* What ASYNC, COMMIT and WAIT are about: */
    PTX_EFFECT_COPY_GROUP = 1 << 17,
    PTX_EFFECT_BULK_GROUP = 1 << 18,
    PTX_EFFECT_WGMMA_GROUP = 1 << 19,
    PTX_EFFECT_MBARRIER = 1 << 20,
    PTX_EFFECT_READS_CARRY = 1 << 21,
    PTX_EFFECT_WRITES_CARRY = 1 << 22,
    PTX_EFFECT_VARYING = 1 << 23,      /* Threads may get different results from equal operands. */
    PTX_EFFECT_WARP_UNIFORM = 1 << 24, /* The threads that take part all get one result. */
    PTX_EFFECT_BLOCK_UNIFORM = 1 << 25 /* Likewise, across the thread block. */
} ptx_effect;

/* The ptx_effect bits of a mnemonic. 0 where it is not legal. */
PTX_API unsigned ptx_mnemonic_effects(ptx_mnemonic mnemonic);

/* Writes a description of an opcode (its forms, modifiers and conditions), of a special register
 * or of a diagnostic code. A name such as "mbarrier" covers each opcode that begins with it, and
 * one such as "ld.global" stands for its opcode. A full mnemonic or a whole instruction gets its
 * one form, as ptx_explain_instruction writes it. PTX_ERROR_NOT_FOUND for any other name. */
PTX_API ptx_status ptx_explain(const char *name, ptx_writer writer);

PTX_END_DECLS
#endif
