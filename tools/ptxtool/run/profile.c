/* The table of --profile. */
#include "../output.h"
#include "run.h"

#include <inttypes.h>
#include <stdlib.h>

/* Their strings are the program's, which lasts until they are printed. */
static ptx_instruction_profile *rows;
static size_t row_count, capacity;
static bool is_incomplete;

void keep_profile(void *context, const ptx_instruction_profile *profile) {
    (void)context;
    if (row_count == capacity) {
        ptx_instruction_profile *grown = realloc(rows, (2 * capacity + 64) * sizeof *rows);
        is_incomplete |= !grown;
        if (!grown)
            return;
        rows = grown;
        capacity = 2 * capacity + 64;
    }
    rows[row_count++] = *profile;
}

static int by_place(const void *a, const void *b) {
    uint32_t left = ((const ptx_instruction_profile *)a)->location.offset;
    uint32_t right = ((const ptx_instruction_profile *)b)->location.offset;
    return (left > right) - (left < right);
}

static void print_counts(const ptx_instruction_profile *row) {
    print(" %12" PRIu64 " %6.1f %10" PRIu64 " %10" PRIu64 " %10" PRIu64, row->executions,
          (double)row->threads / (double)row->executions, row->divergent, row->bank_conflicts,
          row->sectors);
}

static void print_table(void) {
    ptx_instruction_profile total = {0};
    print("  line   executions  lanes  divergent  conflicts    sectors  instruction\n");
    for (const ptx_instruction_profile *row = rows; row < rows + row_count; row++) {
        print("%6u", row->location.line);
        print_counts(row);
        print("  %s%s", row->mnemonic, row->source.file ? "  " : "");
        if (row->source.file) {
            print_escaped(row->source.file);
            print(":%u", row->source.line);
        }
        print("\n");
        total.executions += row->executions;
        total.threads += row->threads;
        total.divergent += row->divergent;
        total.bank_conflicts += row->bank_conflicts;
        total.sectors += row->sectors;
    }
    print(" total");
    print_counts(&total);
    print("\n");
}

static void print_json_row(const ptx_instruction_profile *row) {
    print("%s{\"line\": %u", row == rows ? "" : ", ", row->location.line);
    print_json(", \"function\": ", row->function);
    print_json(", \"mnemonic\": ", row->mnemonic);
    if (row->source.file) {
        print_json(", \"source\": {\"file\": ", row->source.file);
        print(", \"line\": %u}", row->source.line);
    }
    print(", \"executions\": %" PRIu64 ", \"threads\": %" PRIu64 ", \"divergent\": %" PRIu64
          ", \"bank_conflicts\": %" PRIu64 ", \"sectors\": %" PRIu64 "}",
          row->executions, row->threads, row->divergent, row->bank_conflicts, row->sectors);
}

void print_profile(output_format format) {
    if (is_incomplete)
        complain("the profile is incomplete: %s", ptx_status_message(PTX_ERROR_MEMORY));
    if (!row_count)
        return;
    qsort(rows, row_count, sizeof *rows, by_place);
    if (format == FORMAT_TEXT)
        print_table();
    print("%s", format == FORMAT_JSON ? ", \"profile\": [" : "");
    for (size_t i = 0; format == FORMAT_JSON && i < row_count; i++)
        print_json_row(&rows[i]);
    print("%s", format == FORMAT_JSON ? "]" : "");
    free(rows);
}
