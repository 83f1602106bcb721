/* A module in the form that the executor runs: for each function, an array of operations whose
 * operands are offsets into a frame of registers. An operation acts on a whole warp at once. */
#ifndef PTXI_EXECUTE_CODE_H
#define PTXI_EXECUTE_CODE_H

#include "sema/layout.h"

enum {
    PTXI_LANES = 32
};

enum {
    PTXI_CACHE_LINE = 64
};

/* The first cache line that begins after `block` does, which is at most a line further on. */
static inline void *ptxi_next_cache_line(void *block) {
    return (char *)block + (PTXI_CACHE_LINE - (uintptr_t)block % PTXI_CACHE_LINE);
}

/* A set of a warp's lanes. */
typedef uint32_t ptxi_mask;
#define PTXI_ALL_LANES UINT32_MAX

#define PTXI_EACH_LANE(lane, mask)                                                                 \
    for (uint32_t lane##_left = (mask), (lane) = 0;                                                \
         lane##_left && ((lane) = (uint32_t)__builtin_ctz(lane##_left), true);                     \
         lane##_left &= lane##_left - 1)

static inline unsigned ptxi_first_lane(ptxi_mask mask) {
    return (unsigned)__builtin_ctz(mask);
}

typedef struct ptxi_warp ptxi_warp;
typedef struct ptxi_op ptxi_op;

/* Runs an operation for some lanes, and returns the next one. NULL means that the lanes have been
 * suspended, have ended or have faulted, so that the scheduler must choose. */
typedef const ptxi_op *ptxi_handler(ptxi_warp *w, const ptxi_op *op, ptxi_mask mask);

/* ---- Operands ---- */

/* Where the 32 lanes of a register or a literal lie. A predicate is one ptxi_mask. A lane of up to
 * 32 bits is a uint32_t whose spare bits are 0, and one of 64 a uint64_t. A .b128 is two registers
 * of 64 bits, the low half first. */
typedef struct ptxi_ref {
    uint32_t at; /* An offset in the frame, or with PTXI_IN_CONSTANTS in the image's constants. */
    uint8_t bits;
    uint8_t flags; /* PTX_FLAG_NOT and PTX_FLAG_MINUS */
    ptx_selector selector;
} ptxi_ref;

enum {
    PTXI_IN_CONSTANTS = 1,
    PTXI_NARROW_BYTES = 4 * PTXI_LANES,
    PTXI_WIDE_BYTES = 8 * PTXI_LANES,
    PTXI_PREDICATE_BYTES = 16, /* The checker keeps this much for each register, at its offset. */
    /* What every frame begins with: where each lane's local variables are, and the carry flags. */
    PTXI_STACK_BASE_AT = 0,
    PTXI_CARRY_AT = PTXI_NARROW_BYTES
};

static inline uint32_t ptxi_register_bytes(unsigned bits) {
    return bits == 1 ? PTXI_PREDICATE_BYTES : (bits + 31) / 32 * PTXI_NARROW_BYTES;
}

typedef enum ptxi_space {
    PTXI_GENERIC,
    PTXI_GLOBAL,
    PTXI_SHARED,
    PTXI_CLUSTER, /* .shared::cluster */
    PTXI_LOCAL,
    PTXI_CONST,
    PTXI_PARAM,
    PTXI_TENSOR /* Tensor memory, as bytes: each lane's columns are contiguous. */
} ptxi_space;

/* An operand of an instruction. The items in brackets of a tuple are operands of their own. */
typedef struct ptxi_arg {
    const char *name; /* As in the ISA description. The predicate of `d|p` is "|". */
    const ptx_operand *operand;
    const ptxi_ref *refs; /* One for each item in braces. That of an address is its base. */
    int64_t offset;       /* Of an address. */
    uint16_t count;
    uint16_t type;
    uint8_t access; /* ptx_access bits. */
    uint8_t space;  /* Of an address. */
    bool is_address;
} ptxi_arg;

/* ---- Instructions ---- */

/* A mnemonic's modifiers, sorted for quick questions. Whatever is not written is 0. */
typedef struct ptxi_modes {
    ptx_opcode opcode;
    ptx_modifier types[5];   /* In their written order. */
    ptx_modifier layouts[2]; /* Likewise. */
    ptx_modifier rounding, comparison, operation, order, scope, shape;
    uint32_t effects;
    unsigned bits;     /* Of the first type. */
    bool is_signed;    /* Likewise. */
    bool extends_sign; /* It is a signed integer. */
    uint64_t written[PTXI_MODIFIER_LIMIT / 64 + 1];
} ptxi_modes;

static inline bool ptxi_has(const ptxi_modes *modes, ptx_modifier modifier) {
    return modes->written[modifier / 64] >> modifier % 64 & 1;
}

/* Whether an access is one that another thread may observe, as volatile and atomic ones are. */
static inline bool ptxi_is_strong(const ptxi_modes *modes) {
    return (modes->order && modes->order != PTX_WEAK) || modes->effects & PTX_EFFECT_ATOMIC;
}

struct ptxi_scalar;
struct ptxi_exchange;

/* What a form does: the ISA description's `runs NAME` is ptxi_runs_NAME. One member is set. */
typedef struct ptxi_semantics {
    uint64_t (*scalar)(struct ptxi_scalar *s); /* The result in one lane, from its own operands. */
    void (*collective)(struct ptxi_exchange *x); /* The results in lanes that exchange values. */
    ptxi_handler *handler;
} ptxi_semantics;

/* All that is known of an operation. Only the slower handlers, and reports, look here. */
typedef struct ptxi_decoded {
    const ptx_statement *statement; /* A step that prepares an operand has that of its user. */
    const struct ptxi_routine *routine;
    const ptxi_semantics *semantics;
    const ptxi_modes *modes;
    const ptxi_arg *args;
    uint32_t arg_count;
    uint32_t site : 31;          /* Its index in the image's sites. */
    uint32_t is_instruction : 1; /* Not one of the steps that lowering adds. */
    const void
        *detail; /* For a call, its ptxi_call_site; for brx.idx, the indices of its targets. */
} ptxi_decoded;

enum {
    PTXI_INLINE_REFS = 6,
    PTXI_SITE_BITS = 24,
    PTXI_WIDEST_ACCESS = 32, /* In bytes, by one lane. */
    PTXI_WARPGROUP_WARPS = 4
};

/* One cache line. */
struct ptxi_op {
    ptxi_handler *run; /* `body`, or what applies the guard or the checks around that. */
    ptxi_handler *body;
    const ptxi_decoded *decoded;
    union {
        int64_t offset; /* Of its first address. */
        struct {        /* Of a branch: how many operations ahead each successor is. */
            int32_t taken;
            int32_t untaken;
        };
    };
    uint32_t at[PTXI_INLINE_REFS]; /* Of its first refs, in order. */
    uint32_t guard;
    ptxi_mask guard_flip; /* All ones for @!p. */
};

/* The operand with a name in the description, or NULL if it is absent. */
const ptxi_arg *ptxi_arg_named(const ptxi_op *op, const char *name);

/* Whether an item in braces is `_`. */
static inline bool ptxi_is_gap(const ptxi_arg *arg, size_t index) {
    return arg->operand->kind == PTX_OPERAND_VECTOR &&
           arg->operand->items[index].kind == PTX_OPERAND_SINK;
}

/* ---- Functions ---- */

/* Where an argument or a result lies: in a register, or on the stack. */
typedef struct ptxi_call_slot {
    ptxi_ref ref; /* Its bits are 0 for one on the stack. */
    uint32_t offset;
    uint32_t bytes;
    uint32_t length; /* Of a vector register, or 1. */
} ptxi_call_slot;

typedef struct ptxi_call_slots {
    const ptxi_call_slot *items;
    uint32_t count;
} ptxi_call_slots;

typedef struct ptxi_call_site {
    const struct ptxi_routine *callee; /* NULL for a call through a register. */
    ptxi_call_slots arguments;
    ptxi_call_slots results;
} ptxi_call_site;

/* A variable at an offset in its state space, or in its function's part of the stack. */
typedef struct ptxi_placed {
    const ptx_symbol *symbol;
    uint32_t offset;
    uint32_t bytes;
    uint32_t index; /* Of a .shared variable: its number in the module. */
} ptxi_placed;

typedef struct ptxi_placement {
    const ptxi_placed *items; /* By offset. */
    uint32_t count;
    uint32_t end;
} ptxi_placement;

/* The functions that the driver supplies. */
typedef enum ptxi_service {
    PTXI_NO_SERVICE,
    PTXI_SERVICE_VPRINTF,
    PTXI_SERVICE_MALLOC,
    PTXI_SERVICE_FREE,
    PTXI_SERVICE_ASSERT
} ptxi_service;

/* A register that may be read before it is written. Its site's `detail` is its name. */
typedef struct ptxi_unwritten_register {
    ptxi_ref ref;
    uint32_t site;
} ptxi_unwritten_register;

/* An entry or a func. */
typedef struct ptxi_routine {
    const ptx_function *function;
    const ptxi_op *ops; /* NULL if it has no body. */
    ptxi_service service;
    uint32_t frame_bytes;
    uint32_t cleared_bytes; /* The start of the frame, with all that may be read before a write. */
    uint32_t local_alignment;
    uint32_t call_variables_at; /* Among the locals. These are not listed in them. */
    ptxi_placement locals;
    ptxi_call_slots parameters;
    ptxi_call_slots results;
    const ptxi_unwritten_register *unwritten;
    uint32_t unwritten_count;

    /* Of a kernel. */
    ptxi_placement kernel_parameters;
    ptxi_placement shared;        /* Dynamic shared memory begins at its end. */
    uint32_t static_shared_bytes; /* As ptxas lays them out, with no red zones. */
} ptxi_routine;

typedef struct ptxi_image {
    ptxi_arena arena; /* Holds the image too. */
    ptx_module *module;
    struct ptxi_machine *machine;
    char *constants;
    ptxi_routine *routines;
    uint32_t routine_count;
    uint32_t shared_count;
    ptxi_symbol_map places; /* Of each function's ptxi_routine, and each variable's address. */
    uint64_t const_bank;    /* The global address of the .const variables. */
    ptxi_placement const_variables;
    PTXI_ARRAY(uint64_t) allocations;
    PTXI_ARRAY(const ptxi_decoded *) sites; /* Short names for operations, for the checker. */
    uint32_t effects;                       /* Of all its instructions. */
    bool may_order_clusters;                /* One of them releases or fences for the whole GPU. */
    bool uses_reserved_shared;
} ptxi_image;

/* Lowers a valid module, which is not needed afterwards, and gives its variables memory. The caller
 * frees *image, which is NULL after a failure. */
ptx_status ptxi_image_new(struct ptxi_machine *machine, const ptx_module *module,
                          ptx_diagnostics *diagnostics, ptxi_image **image);
void ptxi_image_free(ptxi_image *image);

/* What a name at module scope stands for, or else NULL and 0. */
const ptxi_routine *ptxi_find_routine(const ptxi_image *image, const char *name);
uint64_t ptxi_find_variable(const ptxi_image *image, const char *name);

#endif
