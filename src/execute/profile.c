/* Counting what each instruction does. */
#include "execute/findings.h"

enum {
    BANKS = 32,
    SECTOR_BYTES = 32,
    ROW_BYTES = 16 /* That a lane addresses for ldmatrix or stmatrix. */
};

/* The distinct words or sectors that a warp touches. */
typedef struct units {
    uint64_t items[PTXI_LANES * PTXI_WIDEST_ACCESS / 4];
    size_t count;
} units;

static void add_unit(units *set, uint64_t unit) {
    size_t at = set->count;
    while (at && set->items[at - 1] != unit)
        at--;
    if (!at)
        set->items[set->count++] = unit;
}

/* Wide accesses go to the banks a part of the warp at a time, as many lanes as fill them. */
static uint64_t count_conflicts(const uint64_t *offsets, ptxi_mask lanes, uint32_t size) {
    uint32_t words = (size + 3) / 4;
    uint64_t conflicts = 0;
    for (unsigned first = 0; first < PTXI_LANES; first += BANKS / words) {
        units touched = {.count = 0};
        unsigned depths[BANKS] = {0};
        unsigned deepest = 1;
        PTXI_EACH_LANE (lane, lanes & (ptxi_mask)ptxi_low_bits(PTXI_ALL_LANES, BANKS / words)
                                          << first)
            for (uint32_t word = 0; word < words; word++)
                add_unit(&touched, offsets[lane] / 4 + word);
        for (size_t i = 0; i < touched.count; i++)
            deepest += ++depths[touched.items[i] % BANKS] > deepest;
        conflicts += deepest - 1;
    }
    return conflicts;
}

static void count_address(ptxi_warp *w, const ptxi_arg *address, ptxi_mask lanes, uint32_t size,
                          ptxi_site_counts *counts) {
    uint64_t offsets[PTXI_LANES];
    ptxi_mask shared = 0;
    units sectors = {.count = 0};
    PTXI_EACH_LANE (lane, lanes) {
        ptxi_pointer pointer = ptxi_pointer_of(w, address, lane);
        ptxi_window window;
        if (!ptxi_find_window(w, pointer, &window))
            continue;
        offsets[lane] = pointer.address - window.address;
        shared |= (ptxi_mask)(window.space == PTXI_SHARED) << lane;
        if (window.space == PTXI_GLOBAL)
            add_unit(&sectors, pointer.address / SECTOR_BYTES);
    }
    counts->sectors += sectors.count;
    counts->bank_conflicts += shared ? count_conflicts(offsets, shared, size) : 0;
}

/* What each lane addresses, and for a matrix's rows, which lanes do. 0 for what is not counted. */
static uint32_t access_size(const ptxi_warp *w, const ptxi_decoded *decoded, ptxi_mask *lanes) {
    const ptxi_semantics *semantics = decoded->semantics;
    if (semantics == &ptxi_runs_async_copy)
        return (uint32_t)ptxi_arg_value(w, &decoded->args[2], 0);
    bool has_rows = semantics == &ptxi_runs_load_matrix || semantics == &ptxi_runs_store_matrix;
    if (!has_rows && semantics != &ptxi_runs_load && semantics != &ptxi_runs_store &&
        semantics != &ptxi_runs_atomic)
        return 0;
    uint32_t count = decoded->args[decoded->args->is_address].count;
    *lanes &= has_rows ? ptxi_row_lanes(decoded) : PTXI_ALL_LANES;
    return has_rows ? ROW_BYTES : decoded->modes->bits / 8 * count;
}

void ptxi_count_operation(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes) {
    const ptxi_decoded *decoded = op->decoded;
    ptxi_site_counts *counts = &w->worker->profile[decoded->site];
    counts->executions++;
    counts->threads +=
        (uint64_t)__builtin_popcount(decoded->semantics == &ptxi_runs_branch ? w->active : lanes);
    counts->divergent += w->active != w->alive;
    uint32_t size = access_size(w, decoded, &lanes);
    for (size_t i = 0; size && i < decoded->arg_count; i++)
        if (decoded->args[i].is_address)
            count_address(w, &decoded->args[i], lanes, size, counts);
}

void ptxi_publish_profile(const ptxi_worker *workers, size_t count) {
    const ptxi_image *image = workers->launch->image;
    const ptx_cpu_options *options = &image->machine->options;
    ptxi_report report = {.module = image->module};
    for (size_t index = 0; index < image->sites.count; index++) {
        const ptxi_decoded *site = image->sites.items[index];
        ptx_instruction_profile total = {0};
        for (size_t i = 0; site->is_instruction && i < count; i++) {
            const ptxi_site_counts *part = &workers[i].profile[index];
            total.executions += part->executions;
            total.threads += part->threads;
            total.divergent += part->divergent;
            total.bank_conflicts += part->bank_conflicts;
            total.sectors += part->sectors;
        }
        if (!total.executions)
            continue;
        total.function = ptx_function_name(site->routine->function);
        total.mnemonic = ptxi_mnemonic_at(site);
        total.location = ptx_statement_location(image->module, site->statement);
        total.source = ptxi_source_line(&report, site->statement);
        options->on_profile(options->context, &total);
    }
}
