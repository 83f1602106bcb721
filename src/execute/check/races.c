/* The records of a line's accesses. A new one replaces those that it makes needless: an earlier
 * access that happens before it, and conflicts with nothing that it does not. Of accesses that are
 * alike and unordered, as when many threads read one word, the first and the latest are kept.
 *
 * Where nothing can order clusters, any write to bytes that two of them have read races with one of
 * those reads. So further reads of such a line are not recorded, and host threads that share an
 * input need not take turns at it.
 *
 * A page that the launch only reads could still cost 16 times its size, if its reads are scattered.
 * So each host thread splits only so many lines for them. After that such a line keeps its first
 * few reads, and a later write is judged against those alone. */
#include "execute/check/checker.h"

enum {
    CHUNK_BITS = 4,
    WORD_BITS = 2
};

static bool is_split(const ptxi_bucket *bucket) {
    return !bucket->is_unsplit && bucket->parts;
}

static bool overlap(const ptxi_record *a, const ptxi_record *b) {
    return a->first <= b->last && b->first <= a->last;
}

static ptxi_record clipped(ptxi_record record, unsigned first, unsigned last) {
    record.first = record.first > first ? record.first : first;
    record.last = record.last < last ? record.last : last;
    return record;
}

static bool is_as_exposed(const ptxi_record *access, const ptxi_record *earlier) {
    return (access->is_write || !earlier->is_write) &&
           (!access->scope || (earlier->scope && access->scope <= earlier->scope)) &&
           (!access->is_silent || earlier->is_silent || !earlier->is_write);
}

/* Takes the bytes of an access out of a record. False if they are in its middle. */
static bool trim(ptxi_record *record, const ptxi_record *access) {
    if (access->first <= record->first && access->last >= record->last)
        *record = (ptxi_record){0};
    else if (access->first <= record->first)
        record->first = access->last + 1U;
    else if (access->last >= record->last)
        record->last = access->first - 1U;
    else
        return false;
    return true;
}

/* False if the bucket must be split for a write to replace part of another. */
static bool judge_and_replace(ptxi_visit *v, ptxi_bucket *bucket, ptxi_record *access) {
    bool is_done = true;
    for (ptxi_record *earlier = bucket->records; earlier < bucket->records + PTXI_BUCKET_RECORDS;
         earlier++) {
        if (!earlier->time || !overlap(earlier, access))
            continue;
        bool is_before = ptxi_is_plainly_before(v, earlier, access);
        if ((earlier->is_write || access->is_write) && (!is_before || v->task))
            is_before = ptxi_judge(v, bucket, earlier, access);
        access->was_read |= !earlier->is_write || earlier->was_read;
        if (is_before && is_as_exposed(access, earlier))
            is_done &= trim(earlier, access) || !earlier->is_write;
    }
    return is_done;
}

static bool are_alike(const ptxi_record *a, const ptxi_record *b) {
    return a->time && a->first == b->first && a->last == b->last && a->is_write == b->is_write &&
           a->scope == b->scope && a->is_pending == b->is_pending && a->is_silent == b->is_silent;
}

/* A thread whose silent store is forgotten may still read the value, so no read may then be blamed.
 */
static void replace(ptxi_bucket *bucket, ptxi_record *old, const ptxi_record *access) {
    bool is_forgotten =
        old->time && old->is_silent && (old->block != access->block || old->warp != access->warp);
    for (ptxi_record *other = bucket->records;
         is_forgotten && other < bucket->records + PTXI_BUCKET_RECORDS; other++)
        other->is_silent |=
            other->time && other->is_write && !other->is_pending && overlap(other, old);
    *old = *access;
}

static bool insert(ptxi_bucket *bucket, const ptxi_record *access) {
    ptxi_record *empty = NULL;
    bool has_first = false;
    for (ptxi_record *record = bucket->records; record < bucket->records + PTXI_BUCKET_RECORDS;
         record++) {
        if (!record->time) {
            empty = empty ? empty : record;
        } else if (are_alike(record, access)) {
            if (has_first) {
                replace(bucket, record, access);
                return true;
            }
            has_first = true;
        }
    }
    if (empty)
        *empty = *access;
    return empty;
}

static int worth_of(const ptxi_record *record) {
    return 2 * (int)record->is_pending + (record->is_write && !record->is_silent ? 3 : 0);
}

static void evict(ptxi_bucket *bucket, const ptxi_record *access) {
    ptxi_record *least = bucket->records;
    for (ptxi_record *record = least + 1; record < bucket->records + PTXI_BUCKET_RECORDS; record++)
        if (worth_of(record) <= worth_of(least))
            least = record;
    if (worth_of(least) <= worth_of(access) || access->is_silent)
        replace(bucket, least, access);
}

static ptxi_bucket *new_buckets(const ptxi_visit *v, size_t count) {
    ptxi_worker *worker = v->by.w->worker;
    ptxi_arena *arena = v->window->space == PTXI_GLOBAL ? &worker->checks->arena
                                                        : &v->by.w->block->cluster->checks->arena;
    ptxi_bucket *buckets = ptxi_arena_zeroed(arena, count, sizeof *buckets);
    if (!buckets)
        ptxi_exhausted(worker);
    return buckets;
}

static unsigned part_bits(unsigned bits) {
    return bits == PTXI_LINE_BITS ? CHUNK_BITS : WORD_BITS;
}

static bool split(const ptxi_visit *v, ptxi_bucket *bucket, unsigned bits, unsigned start) {
    unsigned size = 1U << part_bits(bits);
    ptxi_bucket *parts = new_buckets(v, (1U << bits) / size);
    if (!parts)
        return false;
    for (size_t i = 0; i < PTXI_BUCKET_RECORDS; i++) {
        const ptxi_record *record = &bucket->records[i];
        for (unsigned at = record->first / size * size; record->time && at <= record->last;
             at += size)
            parts[(at - start) / size].records[i] = clipped(*record, at, at + size - 1);
    }
    bucket->is_unsplit = 0;
    bucket->parts = parts;
    return true;
}

static bool is_sampled(const ptxi_visit *v) {
    return v->window->space == PTXI_GLOBAL && !v->page->is_modified &&
           v->by.w->worker->checks->read_splits_left <= 0;
}

// NOLINTNEXTLINE(misc-no-recursion): a bucket is split at most twice.
static void add_record(ptxi_visit *v, ptxi_bucket *bucket, unsigned bits, ptxi_record access) {
    unsigned start = access.first >> bits << bits;
    bool was_judged = v->is_judged;
    if (!is_split(bucket)) {
        bool is_whole = judge_and_replace(v, bucket, &access);
        if ((is_whole || bits == WORD_BITS) && insert(bucket, &access))
            return;
        if (bits == WORD_BITS || is_sampled(v) || !split(v, bucket, bits, start)) {
            evict(bucket, &access);
            return;
        }
        v->by.w->worker->checks->read_splits_left -=
            v->window->space == PTXI_GLOBAL && !v->page->is_modified;
        v->is_judged = true;
    }
    unsigned size = 1U << part_bits(bits);
    for (unsigned at = access.first / size * size; at <= access.last; at += size)
        add_record(v, &bucket->parts[(at - start) / size], part_bits(bits),
                   clipped(access, at, at + size - 1));
    v->is_judged = was_judged;
}

static ptxi_record record_of_run(const ptxi_visit *v) {
    ptxi_record record = v->record;
    record.first = v->offset % PTXI_LINE_BYTES;
    record.last = (v->offset + v->size - 1) % PTXI_LINE_BYTES;
    record.lane_shift =
        v->size == v->lane_bytes ? PTXI_LINE_BITS : (unsigned)__builtin_ctz(v->lane_bytes);
    record.lane = (v->by.lane - (record.first >> record.lane_shift)) % PTXI_LANES;
    return record;
}

static bool make_lines(const ptxi_visit *v) {
    ptxi_worker *worker = v->by.w->worker;
    uint64_t size = ptxi_first_piece(
        0, v->window->size - v->offset / PTXI_PAGE_BYTES * PTXI_PAGE_BYTES, PTXI_PAGE_BYTES);
    if (v->window->space == PTXI_GLOBAL &&
        !PTXI_PUSH(worker->allocator, &worker->checks->pages, v->page))
        return ptxi_exhausted(worker);
    v->page->lines = new_buckets(v, (size + PTXI_LINE_BYTES - 1) / PTXI_LINE_BYTES);
    return v->page->lines;
}

static bool is_crowded(const ptxi_bucket *line) {
    return is_split(line) || line->records[1].time;
}

/* One of two alike reads by different clusters that cover `byte`, or NULL. */
static const ptxi_record *pair_at(const ptxi_warp *w, const ptxi_bucket *line, unsigned byte) {
    const ptxi_record *end = line->records + PTXI_BUCKET_RECORDS;
    uint32_t size = w->worker->launch->cluster_size;
    for (const ptxi_record *a = line->records; a < end; a++)
        for (const ptxi_record *b = a + 1; a->first <= byte && byte <= a->last && b < end; b++)
            if (b->time && are_alike(a, b) && a->block / size != b->block / size &&
                ptxi_is_plain_read(w, a) && ptxi_is_plain_read(w, b))
                return a;
    return NULL;
}

static bool is_read_by_two_clusters(const ptxi_warp *w, const ptxi_bucket *line) {
    const ptxi_record *pair = is_split(line) ? NULL : pair_at(w, line, 0);
    while (pair && pair->last < PTXI_LINE_BYTES - 1)
        pair = pair_at(w, line, pair->last + 1U);
    return pair;
}

/* Whether further reads of a line can go unrecorded. */
static bool may_settle(const ptxi_visit *v, const ptxi_bucket *line) {
    if (v->window->space != PTXI_GLOBAL || v->page->is_modified ||
        v->page->written_count != PTXI_PAGE_BYTES || !is_crowded(line))
        return false;
    return is_sampled(v) || (!v->by.w->worker->launch->image->may_order_clusters &&
                             is_read_by_two_clusters(v->by.w, line));
}

void ptxi_record_run(ptxi_visit *v) {
    ptxi_page *page = v->page;
    unsigned index = v->offset % PTXI_PAGE_BYTES / PTXI_LINE_BYTES;
    if (!page->lines && !make_lines(v))
        return;
    if (v->record.is_write && !page->is_modified) {
        page->is_modified = true;
        atomic_store_explicit(&page->settled_lines, 0, memory_order_relaxed);
    }
    add_record(v, &page->lines[index], PTXI_LINE_BITS, record_of_run(v));
    if (may_settle(v, &page->lines[index]))
        atomic_store_explicit(&page->settled_lines, page->settled_lines | 1U << index,
                              memory_order_relaxed);
}

// NOLINTNEXTLINE(misc-no-recursion): a bucket is split at most twice.
static void land_records(ptxi_bucket *bucket, unsigned bits, const ptxi_record *landed,
                         uint32_t started) {
    unsigned size = 1U << part_bits(bits);
    unsigned start = landed->first >> bits << bits;
    for (unsigned at = landed->first / size * size; is_split(bucket) && at <= landed->last;
         at += size) {
        ptxi_record part = clipped(*landed, at, at + size - 1);
        land_records(&bucket->parts[(at - start) / size], part_bits(bits), &part, started);
    }
    for (ptxi_record *record = bucket->records;
         !is_split(bucket) && record < bucket->records + PTXI_BUCKET_RECORDS; record++)
        if (record->is_pending && record->time == started && record->block == landed->block) {
            record->is_pending = false;
            record->time = landed->time;
            record->channel = landed->channel;
        }
}

void ptxi_land_run(ptxi_visit *v) {
    ptxi_record landed = record_of_run(v);
    if (v->page->lines)
        land_records(&v->page->lines[v->offset % PTXI_PAGE_BYTES / PTXI_LINE_BYTES], PTXI_LINE_BITS,
                     &landed, v->task->started);
}
