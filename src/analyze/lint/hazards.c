/* async-wait and proxy-fence, for memory: an access that comes too soon after another. */
#include "analyze/lint/pending.h"

enum {
    AWAITED =
        PTX_EFFECT_COPY_GROUP | PTX_EFFECT_BULK_GROUP | PTX_EFFECT_WGMMA_GROUP | PTX_EFFECT_MBARRIER
};

typedef struct hazard_kind {
    bool (*is_earlier)(const ptxi_access *access);
    bool (*is_later)(const ptxi_access *access);
    void (*report)(ptxi_linter *l, const ptxi_access *earlier, const ptxi_access *later,
                   ptxi_progress progress);
    bool earlier_writes;
} hazard_kind;

/* One concrete offset of an access: that of the first thread that makes it, in the first iteration
 * of its loop. */
typedef struct sample {
    int64_t offset;
    uint32_t loop;
    bool is_sought;
    bool is_found;
} sample;

/* What has been found about a later access. */
typedef struct finding {
    const ptxi_access *later;
    const ptxi_access *earlier;
    ptxi_progress progress;
    bool is_certain;  /* The two are known to touch the same bytes. */
    bool is_supplied; /* Something finished may have written what it reads. */
} finding;

typedef struct search {
    ptxi_linter *linter;
    ptxi_follower follower;
    sample *samples; /* By access. */
    finding *findings;
    size_t count;
} search;

static bool may_overlap(const ptx_flow *flow, const ptxi_access *a, const ptxi_access *b) {
    if (!a->address.base || !b->address.base) {
        ptx_modifier spaces[2] = {ptxi_space_reached(flow, a), ptxi_space_reached(flow, b)};
        return !spaces[0] || !spaces[1] || spaces[0] == spaces[1];
    }
    const ptxi_access *lower = a->address.low <= b->address.low ? a : b;
    int64_t start = (lower == a ? b : a)->address.low;
    return ptxi_same_base(&a->address, &b->address) &&
           (!lower->bytes || start <= lower->address.high ||
            (uint64_t)start - (uint64_t)lower->address.high < lower->bytes);
}

static bool is_first(void *context, const ptxi_witness *witness) {
    (void)context;
    (void)witness;
    return true;
}

static const sample *sample_of(search *s, const ptxi_access *access) {
    sample *known = &s->samples[access - s->linter->accesses.items];
    const ptxi_number *address = &access->address;
    if (known->is_sought)
        return known;
    *known = (sample){address->low, PTXI_NONE, true, address->low == address->high};
    if (known->is_found || !access->operand || address->flags & PTXI_NUMBER_OPAQUE)
        return known;
    const ptxi_witness *witness =
        ptxi_ask(s->linter, (ptxi_question){access->instruction, access->operand,
                                            PTXI_TRUST_UNRELATED, is_first, NULL});
    if (witness && !witness->iteration && witness->address.low == witness->address.high)
        *known = (sample){witness->address.low, witness->loop, true, true};
    return known;
}

/* Whether two accesses are known to touch the same bytes. A sample describes only the first
 * iteration of a loop, so there `earlier` must come before `later` within that iteration. */
static bool surely_overlap(search *s, const ptxi_access *earlier, const ptxi_access *later) {
    const ptx_flow *flow = s->linter->flow;
    const sample *a = sample_of(s, earlier);
    const sample *b = a->is_found ? sample_of(s, later) : a;
    if (!b->is_found)
        return false;
    uint32_t loop = a->loop != PTXI_NONE ? a->loop : b->loop;
    if (loop != PTXI_NONE &&
        (flow->dominators.rank[flow->instructions[earlier->instruction].block] >
             flow->dominators.rank[flow->instructions[later->instruction].block] ||
         earlier->instruction > later->instruction ||
         !ptxi_is_in_loop(flow, flow->instructions[later->instruction].block, loop)))
        return false;
    uint64_t gap = (uint64_t)b->offset - (uint64_t)a->offset;
    return !gap || gap < earlier->bytes || -gap < later->bytes;
}

static void compare(search *s, const ptxi_access *earlier, finding *f) {
    const ptxi_access *later = f->later;
    if (f->is_certain || !may_overlap(s->linter->flow, earlier, later))
        return;
    ptxi_progress progress = ptxi_progress_at(&s->follower, later->instruction);
    f->is_supplied |= (progress & PTXI_ONCE_DONE) != 0;
    if (!earlier->address.base || !ptxi_is_pending(&s->follower, later->instruction, progress))
        return;
    f->is_certain = surely_overlap(s, earlier, later);
    if (f->is_certain || !f->earlier) {
        f->earlier = earlier;
        f->progress = progress;
    }
}

/* A tile that is copied in and then straight out again has one address for both copies. */
static bool may_supply(const ptx_flow *flow, const ptxi_access *writer, const ptxi_access *reader) {
    bool both_copy = writer->effects & reader->effects & PTX_EFFECT_ASYNC_PROXY &&
                     reader->effects & PTX_EFFECT_BULK_GROUP && !writer->bytes &&
                     writer->address.base;
    return may_overlap(flow, writer, reader) &&
           (!both_copy || (writer->address.low <= reader->address.high &&
                           reader->address.low <= writer->address.high));
}

/* Where the addresses are not known exactly, a read of shared memory is still too early if nothing
 * else can have put data there. */
static bool has_no_other_source(search *s, const hazard_kind *kind, const finding *f) {
    const ptxi_linter *l = s->linter;
    const ptx_flow *flow = l->flow;
    if (f->is_supplied || !kind->earlier_writes || !(f->later->access & PTX_ACCESS_LOAD) ||
        flow->function->kind != PTX_FUNCTION_ENTRY || flow->effects & PTX_EFFECT_CALL ||
        f->later->address.space != PTX_SHARED ||
        !ptxi_spend(&s->follower.budget, l->accesses.count))
        return false;
    for (size_t i = 0; i < l->accesses.count; i++) {
        const ptxi_access *other = &l->accesses.items[i];
        if (other->access & PTX_ACCESS_STORE && !other->is_mbarrier && !kind->is_earlier(other) &&
            other != f->later && may_supply(flow, other, f->later))
            return false;
    }
    return true;
}

/* What a later iteration has waited for does not help an access that the first one makes. */
static ptxi_progress first_progress(search *s, const hazard_kind *kind, const finding *f) {
    if (!(f->progress & PTXI_DONE) || !f->is_certain || sample_of(s, f->later)->loop == PTXI_NONE)
        return f->progress;
    s->follower.skips_back_edges = true;
    s->follower.space = ptxi_space_reached(s->linter->flow, f->earlier);
    ptxi_follow(&s->follower, f->earlier->instruction, kind->earlier_writes);
    s->follower.skips_back_edges = false;
    ptxi_progress first = ptxi_progress_at(&s->follower, f->later->instruction);
    return first & PTXI_PENDING ? first : f->progress;
}

static void find_hazards(search *s, const hazard_kind *kind) {
    ptxi_linter *l = s->linter;
    s->count = 0;
    for (size_t i = 0; i < l->accesses.count; i++) {
        const ptxi_access *access = &l->accesses.items[i];
        if (access->address.base && !access->is_mbarrier && access->space != PTX_PARAM &&
            kind->is_later(access))
            s->findings[s->count++] = (finding){.later = access};
    }
    for (size_t i = 0; s->count && i < l->accesses.count; i++) {
        const ptxi_access *earlier = &l->accesses.items[i];
        if (earlier->is_mbarrier || earlier->space == PTX_PARAM || !kind->is_earlier(earlier))
            continue;
        if (!ptxi_spend(&s->follower.budget, s->count / 4))
            return;
        s->follower.space = ptxi_space_reached(l->flow, earlier);
        ptxi_follow(&s->follower, earlier->instruction, kind->earlier_writes);
        for (finding *f = s->findings; f < s->findings + s->count; f++)
            compare(s, earlier, f);
    }
    for (const finding *f = s->findings; f < s->findings + s->count; f++)
        if (f->earlier && (f->is_certain || has_no_other_source(s, kind, f)))
            kind->report(l, f->earlier, f->later, first_progress(s, kind, f));
}

static bool is_async_write(const ptxi_access *access) {
    return access->access & PTX_ACCESS_STORE && access->effects & PTX_EFFECT_ASYNC &&
           access->effects & AWAITED;
}

static bool is_async_read(const ptxi_access *access) {
    return access->access == PTX_ACCESS_LOAD && access->effects & PTX_EFFECT_ASYNC &&
           access->effects & AWAITED;
}

/* Asynchronous reductions into one place may overlap. */
static bool is_read(const ptxi_access *access) {
    return access->access & PTX_ACCESS_LOAD && !is_async_write(access);
}

static bool is_plain_write(const ptxi_access *access) {
    return access->access & PTX_ACCESS_STORE && !(access->effects & PTX_EFFECT_ASYNC);
}

/* An atomic is reported as a read. */
static bool is_plain_store(const ptxi_access *access) {
    return is_plain_write(access) && !is_read(access);
}

static bool is_proxy_read(const ptxi_access *access) {
    return access->access == PTX_ACCESS_LOAD && access->effects & PTX_EFFECT_ASYNC_PROXY;
}

static void report_wait(ptxi_linter *l, const ptxi_access *earlier, const ptxi_access *later,
                        ptxi_progress progress) {
    bool writes = earlier->access & PTX_ACCESS_STORE;
    if (!ptxi_wants(l, PTXI_CODE_ASYNC_WAIT, later->statement))
        return;
    ptxi_finding_if_sure(l, !(progress & PTXI_DONE), PTXI_CODE_ASYNC_WAIT,
                         ptxi_access_span(l->flow, later), "%s%s is %s while %s may still be %s it",
                         ptxi_variable_of(&later->address) ? "" : "the memory at ",
                         ptxi_name_of(later->address.base),
                         is_plain_write(later) ? "overwritten" : "read",
                         ptx_opcode_name(ptx_instruction_opcode(earlier->statement)),
                         writes ? "writing" : "reading");
    ptxi_advise_wait(l, earlier->instruction, progress);
}

static void report_fence(ptxi_linter *l, const ptxi_access *earlier, const ptxi_access *later,
                         ptxi_progress progress) {
    (void)progress;
    if (!ptxi_wants(l, PTXI_CODE_PROXY_FENCE, later->statement))
        return;
    ptxi_finding(l, PTXI_CODE_PROXY_FENCE, ptxi_access_span(l->flow, later),
                 "%s reads %s%s through the async proxy, and may miss an ordinary store",
                 ptx_opcode_name(ptx_instruction_opcode(later->statement)),
                 ptxi_variable_of(&later->address) ? "" : "the memory at ",
                 ptxi_name_of(later->address.base));
    ptxi_note(&l->report, ptxi_access_span(l->flow, earlier), "the store is here");
    ptxi_help(&l->report, "put fence.proxy.async after the store, and before any barrier that "
                          "hands the data to the thread that copies it");
}

/* A block's shared memory goes to the next block when its threads have ended. */
static void check_exit(search *s, const ptxi_access *source) {
    ptxi_linter *l = s->linter;
    if (!(source->effects & PTX_EFFECT_BULK_GROUP) || source->space != PTX_SHARED ||
        l->flow->function->kind != PTX_FUNCTION_ENTRY)
        return;
    ptxi_follow(&s->follower, source->instruction, false);
    ptxi_progress progress = ptxi_progress_at(&s->follower, PTXI_NONE);
    if (!progress || progress & PTXI_ONCE_DONE ||
        !ptxi_wants(l, PTXI_CODE_ASYNC_WAIT, source->statement))
        return;
    ptxi_finding(
        l, PTXI_CODE_ASYNC_WAIT, ptxi_access_span(l->flow, source),
        "the kernel may end, and give up its shared memory, while this copy is reading it");
    ptxi_help(&l->report, "put %scp.async.bulk.wait_group.read 0 before the thread ends",
              progress & PTXI_UNCOMMITTED ? "cp.async.bulk.commit_group and then " : "");
}

void ptxi_lint_hazards(ptxi_linter *l) {
    static const hazard_kind kinds[] = {{is_async_write, is_read, report_wait, true},
                                        {is_async_write, is_plain_store, report_wait, true},
                                        {is_async_read, is_plain_write, report_wait, false},
                                        {is_plain_write, is_proxy_read, report_fence, true}};
    ptx_flow *flow = l->flow;
    if (!(flow->effects & PTX_EFFECT_ASYNC))
        return;
    search s = {.linter = l};
    s.samples = PTXI_TAKE(&flow->work, l->accesses.count, sample);
    s.findings = PTXI_TAKE(&flow->work, l->accesses.count, finding);
    if (!ptxi_follower_init(&s.follower, flow))
        return;
    for (size_t i = 0; i < PTXI_COUNT(kinds); i++)
        find_hazards(&s, &kinds[i]);
    for (size_t i = 0; i < l->accesses.count && s.follower.budget >= 0; i++)
        check_exit(&s, &l->accesses.items[i]);
    l->is_cut_short |= s.follower.budget < 0;
}
