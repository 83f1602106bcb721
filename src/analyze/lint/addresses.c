/* out-of-bounds and misaligned-access, in a function and in what its calls pass on. */
#include "analyze/lint/linter.h"

enum {
    MOST_PARAMETER_ACCESSES = 16,
    SHARED_ALIGNMENT = 16
};

typedef struct bounds {
    int64_t last_start; /* The greatest offset at which the access fits. */
    ptxi_integer_type type;
} bounds;

static bool falls_outside(const bounds *within, ptxi_number address) {
    address = ptxi_as_type(address, within->type);
    return address.base && (address.high < 0 || address.low > within->last_start);
}

static bool is_witness_outside(void *context, const ptxi_witness *witness) {
    return witness->address.low == witness->address.high &&
           falls_outside(context, witness->address);
}

static void report_bounds(ptxi_linter *l, const ptxi_access *access, ptxi_number address,
                          const ptxi_witness *witness) {
    if (!ptxi_wants(l, PTXI_CODE_OUT_OF_BOUNDS, ptxi_statement_at(l->flow, access->instruction)))
        return;
    const char *name = ptxi_name_of(address.base);
    uint64_t size = ptx_variable_bytes(address.base->variable);
    int64_t last =
        address.high > INT64_MAX - access->bytes ? INT64_MAX : address.high + access->bytes - 1;
    ptxi_finding(l, PTXI_CODE_OUT_OF_BOUNDS, ptxi_access_span(l->flow, access),
                 "%s%s %s bytes %" PRId64 " to %" PRId64 " of %s, which %s %" PRIu64,
                 ptxi_name_witness(witness).text, ptxi_text_of(access->statement),
                 access->access & PTX_ACCESS_STORE ? "writes" : "reads", address.low, last, name,
                 size ? "has bytes 0 to" : "begins at byte", size ? size - 1 : 0);
    ptxi_note_callee(l, access);
    ptxi_note_declaration(&l->report, address.base);
    if (address.low < 0)
        ptxi_help(&l->report, "clamp the index, or leave room at the start of %s", name);
    else
        ptxi_help(&l->report, "limit the index, or give %s at least %" PRIu64 " bytes", name,
                  (uint64_t)last + 1);
}

static void check_bounds(ptxi_linter *l, const ptxi_access *access) {
    const ptx_symbol *variable = ptxi_variable_of(&access->address);
    if (!variable || !access->bytes)
        return;
    /* The size of an unsized array is settled at launch or at link time. */
    uint64_t size = ptx_variable_bytes(variable->variable);
    bool is_narrow = access->space && access->space != PTX_GLOBAL;
    bounds within = {size && size < INT64_MAX ? (int64_t)size - access->bytes : INT64_MAX,
                     {is_narrow ? 32 : 64, true}};
    ptxi_number address = ptxi_as_type(access->address, within.type);
    bool is_computed =
        access->operand && address.low != address.high && !(address.flags & PTXI_NUMBER_OPAQUE);
    if (!is_computed && falls_outside(&within, address)) {
        report_bounds(l, access, address, NULL);
        return;
    }
    if (!is_computed || (address.low >= 0 && address.high <= within.last_start))
        return;
    const ptxi_witness *witness =
        ptxi_ask(l, (ptxi_question){access->instruction, access->operand, PTXI_TRUST_UNRELATED,
                                    is_witness_outside, &within});
    if (witness)
        report_bounds(l, access, ptxi_as_type(witness->address, within.type), witness);
}

static bool knows_low_bits(const ptxi_number *address, uint32_t alignment) {
    return 1U << address->known >= alignment;
}

static bool is_witness_misaligned(void *context, const ptxi_witness *witness) {
    uint32_t alignment = *(const uint32_t *)context;
    return knows_low_bits(&witness->address, alignment) && witness->address.residue % alignment;
}

static bool begin_misaligned(ptxi_linter *l, const ptxi_access *access) {
    return ptxi_wants(l, PTXI_CODE_MISALIGNED_ACCESS,
                      ptxi_statement_at(l->flow, access->instruction));
}

static void report_offset(ptxi_linter *l, const ptxi_access *access, const ptxi_witness *witness) {
    const ptxi_number *address = witness ? &witness->address : &access->address;
    uint32_t past = address->residue % access->alignment;
    if (!begin_misaligned(l, access))
        return;
    ptxi_span span = ptxi_access_span(l->flow, access);
    const char *text = ptxi_text_of(access->statement);
    ptxi_phrase who = ptxi_name_witness(witness);
    if (address->base && address->low == address->high)
        ptxi_finding(
            l, PTXI_CODE_MISALIGNED_ACCESS, span,
            "%s needs an address that is a multiple of %u, but %s%s%+" PRId64 " is %u past one",
            text, access->alignment, who.text, ptxi_name_of(address->base), address->low, past);
    else
        ptxi_finding(l, PTXI_CODE_MISALIGNED_ACCESS, span,
                     "%s needs an address that is a multiple of %u, but %sthis is %u past one",
                     text, access->alignment, who.text, past);
    ptxi_note_callee(l, access);
    if (address->base)
        ptxi_note_declaration(&l->report, address->base);
    ptxi_help(&l->report, "move the data to a multiple of %u bytes, or use %u-byte accesses",
              access->alignment, past & -past);
}

static void report_declaration(ptxi_linter *l, const ptxi_access *access) {
    const ptx_symbol *variable = access->address.base;
    if (!begin_misaligned(l, access))
        return;
    ptxi_finding(l, PTXI_CODE_MISALIGNED_ACCESS, ptxi_access_span(l->flow, access),
                 "%s needs an address that is a multiple of %u, but %s is only aligned to %u",
                 ptxi_text_of(access->statement), access->alignment, ptxi_name_of(variable),
                 ptxi_base_alignment(&access->address));
    ptxi_note_callee(l, access);
    ptxi_note_declaration(&l->report, variable);
    ptxi_help(&l->report, "declare it with .align %u", access->alignment);
}

static bool is_second_of_neighbours(void *context, const ptxi_witness *witness) {
    bool *has_first = context;
    *has_first |= witness->thread[0] == 0;
    return *has_first && witness->thread[0] == 1;
}

/* If the stride between threads is not a multiple of the alignment, one of two neighbouring threads
 * is misaligned whatever the base is. */
static void check_stride(ptxi_linter *l, const ptxi_access *access) {
    int32_t stride = access->address.stride;
    bool has_first = false;
    if (stride == PTXI_NO_STRIDE || stride % (int64_t)access->alignment == 0 ||
        !ptxi_ask(l, (ptxi_question){access->instruction, access->operand, PTXI_TRUST_LIMITS,
                                     is_second_of_neighbours, &has_first}) ||
        !begin_misaligned(l, access))
        return;
    ptxi_finding(l, PTXI_CODE_MISALIGNED_ACCESS, ptxi_access_span(l->flow, access),
                 "%s needs an address that is a multiple of %u, but those of neighbouring threads "
                 "are %d apart",
                 ptxi_text_of(access->statement), access->alignment, stride);
    ptxi_help(&l->report, "scale the index by %u, or use narrower accesses", access->alignment);
}

/* Shared memory itself begins well aligned. So does dynamic shared memory, whatever its declaration
 * says; and C++ code often counts on it, by casting an array of bytes that lies first. */
static uint32_t real_alignment(const ptxi_number *address) {
    const ptx_symbol *variable = ptxi_variable_of(address);
    uint32_t declared = ptxi_base_alignment(address);
    bool may_lie_first =
        variable && ptxi_space_of(variable) == PTX_SHARED &&
        (!ptx_variable_bytes(variable->variable) || strncmp(ptxi_name_of(variable), "_Z", 2) == 0);
    return may_lie_first && declared < SHARED_ALIGNMENT ? SHARED_ALIGNMENT : declared;
}

static bool has_misaligned_witness(ptxi_linter *l, const ptxi_access *access) {
    uint32_t alignment = access->alignment;
    if (!knows_low_bits(&access->address, alignment) && access->address.flags & PTXI_NUMBER_OPAQUE)
        return false;
    const ptxi_witness *witness =
        ptxi_ask(l, (ptxi_question){access->instruction, access->operand, PTXI_TRUST_LIMITS,
                                    is_witness_misaligned, &alignment});
    if (witness)
        report_offset(l, access, witness);
    return witness != NULL;
}

/* A kernel's pointer is only assumed to be aligned, and the code may test it. So an offset from one
 * is reported only with a witness: a thread that passes the tests and makes the access. */
static void check_alignment(ptxi_linter *l, const ptxi_access *access) {
    const ptxi_number *address = &access->address;
    uint32_t alignment = access->alignment;
    if (alignment < 2)
        return;
    bool is_declared = !address->base || real_alignment(address) >= alignment;
    bool is_assumed = l->flow->function->kind == PTX_FUNCTION_ENTRY;
    bool is_off = address->residue % alignment;
    if (!is_declared && ptxi_variable_of(address))
        report_declaration(l, access);
    else if (is_declared && is_off)
        report_offset(l, access, NULL);
    else if (access->operand && (is_off || !knows_low_bits(address, alignment)) &&
             !((is_declared || is_assumed) && has_misaligned_witness(l, access)))
        check_stride(l, access);
}

static void tell_callers(ptxi_linter *l, const ptxi_access *access) {
    const ptx_flow *flow = l->flow;
    const ptxi_number *address = &access->address;
    const ptxi_instruction *instruction = &flow->instructions[access->instruction];
    if (flow->function->kind == PTX_FUNCTION_ENTRY || !(address->flags & PTXI_NUMBER_POINTEE) ||
        address->space || address->low != address->high || ptxi_guard(instruction->statement) ||
        !ptxi_dominates(&flow->post_dominators, instruction->block, 0) ||
        l->self->accesses.count == MOST_PARAMETER_ACCESSES)
        return;
    uint32_t reg = ptxi_find_number(&flow->registers, (ptxi_symbol_item){address->base, 0});
    if (reg != PTXI_NONE)
        (void)PTXI_ADD(&l->work, &l->self->accesses,
                       (struct ptxi_parameter_access){*access, flow->parameter_of[reg]});
}

static void check_access(ptxi_linter *l, const ptxi_access *access) {
    if (ptxi_lint_access_space(l, access))
        return;
    check_bounds(l, access);
    check_alignment(l, access);
    tell_callers(l, access);
}

static void check_argument(ptxi_linter *l, const ptxi_callee *callee, const ptxi_use *argument) {
    const ptxi_number *pointer = &l->flow->numbers[argument->value];
    for (size_t i = 0; pointer->flags && i < callee->accesses.count; i++) {
        ptxi_access access = callee->accesses.items[i].access;
        access.address = ptxi_add(*pointer, ptxi_constant(access.address.low));
        access.operand = NULL;
        access.instruction = argument->user;
        if (callee->accesses.items[i].nth == argument->nth)
            check_access(l, &access);
    }
}

void ptxi_lint_addresses(ptxi_linter *l) {
    const ptx_flow *flow = l->flow;
    for (size_t i = 0; i < l->accesses.count; i++)
        check_access(l, &l->accesses.items[i]);
    for (uint32_t instruction = 0;
         flow->effects & PTX_EFFECT_CALL && instruction < flow->instruction_count; instruction++) {
        const ptxi_callee *callee = ptxi_callee_of(flow, instruction);
        PTXI_EACH_USE (use, flow, instruction)
            if (callee && use->role == PTXI_ROLE_ARGUMENT && use->value != PTXI_NONE)
                check_argument(l, callee, use);
    }
}
