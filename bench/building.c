/* Builds, validates and renders a kernel, beside one snprintf for each of its instructions. */
#include "timing.h"

#include <ptx/ptx.h>
#include <ptx/typed.h>

#include <stdlib.h>
#include <string.h>

enum {
    STEP_INSTRUCTIONS = 5,
    STEP_BYTES = 256
};

typedef struct kernel {
    int steps;
    bool sets_header; /* Otherwise libptx takes a pass to find the lowest version and target. */
    char *text;       /* Both write here. */
    size_t length;
} kernel;

/* Each result gets a fresh register, as in the output of a compiler. */
static void build_step(ptx_builder *b, int step, ptx_u64 data, ptx_u32 index) {
    ptx_u32 shifted = ptx_new_u32(b);
    ptx_u64 address = ptx_new_u64(b);
    ptx_f32 loaded = ptx_new_f32(b);
    ptx_f32 result = ptx_new_f32(b);
    ptx_add_u32(b, shifted, index, step);
    ptx_mad_wide_u32(b, address, shifted, 4, data);
    ptx_ld_f32(b, loaded, ptx_at(b, address, 16), PTX_GLOBAL);
    ptx_fma_f32(b, result, loaded, loaded, loaded, PTX_RN);
    ptx_st_f32(b, ptx_at(b, address, 32), result, PTX_GLOBAL);
}

static bool append(void *context, const char *bytes, size_t length) {
    kernel *wanted = context;
    memcpy(wanted->text + wanted->length, bytes, length);
    wanted->length += length;
    return true;
}

static bool build_with_libptx(void *context) {
    kernel *wanted = context;
    ptx_builder_options options = PTX_INIT(ptx_builder_options);
    options.version = wanted->sets_header ? PTX_ISA(8, 0) : 0;
    options.target = wanted->sets_header ? PTX_SM_80 : PTX_TARGET_NONE;
    ptx_module *module = NULL;
    ptx_builder *b = NULL;
    ptx_module_new(NULL, &module);
    ptx_builder_new(module, &options, NULL, &b);
    ptx_begin_entry(b, "kernel");
    ptx_u64 data = ptx_new_parameter_u64(b, "data");
    ptx_u32 index = ptx_new_parameter_u32(b, "index");
    for (int step = 0; step < wanted->steps; step++)
        build_step(b, step, data, index);
    ptx_ret(b);
    ptx_end_function(b);
    wanted->length = 0;
    bool is_built = ptx_builder_finish(b) == PTX_OK &&
                    ptx_render(module, PTX_STYLE_READABLE, (ptx_writer){append, wanted}) == PTX_OK;
    ptx_module_free(module);
    return is_built;
}

static char *print_step(char *at, int step) {
    int fresh = step + 1;
    at += snprintf(at, STEP_BYTES, "    add.u32 %%r%d, %%r%d, %d;\n", fresh, 0, step);
    at += snprintf(at, STEP_BYTES, "    mad.wide.u32 %%rd%d, %%r%d, %d, %%rd%d;\n", fresh, fresh, 4,
                   0);
    at += snprintf(at, STEP_BYTES, "    ld.global.f32 %%f%d, [%%rd%d+%d];\n", 2 * step, fresh, 16);
    at += snprintf(at, STEP_BYTES, "    fma.rn.f32 %%f%d, %%f%d, %%f%d, %%f%d;\n", 2 * step + 1,
                   2 * step, 2 * step, 2 * step);
    return at + snprintf(at, STEP_BYTES, "    st.global.f32 [%%rd%d+%d], %%f%d;\n", fresh, 32,
                         2 * step + 1);
}

static bool print_with_snprintf(void *context) {
    const kernel *wanted = context;
    char *at = wanted->text;
    for (int step = 0; step < wanted->steps; step++)
        at = print_step(at, step);
    return at > wanted->text;
}

static bool compare(int instructions) {
    int steps = instructions / STEP_INSTRUCTIONS;
    char *text = calloc((size_t)steps + 2, STEP_BYTES);
    kernel given = {steps, true, text, 0};
    kernel found = {steps, false, text, 0};
    contender runners[] = {{.work = print_with_snprintf, &given},
                           {.work = build_with_libptx, &given},
                           {.work = build_with_libptx, &found}};
    bool is_timed = text && race(runners, 3);
    free(text);
    if (is_timed)
        printf("%6d instructions: snprintf %.0f ns each; libptx %.2fx that, or %.2fx finding the "
               "header\n",
               instructions, runners[0].seconds * 1e9 / instructions,
               runners[1].seconds / runners[0].seconds, runners[2].seconds / runners[0].seconds);
    return is_timed;
}

int main(void) {
    return !(compare(100) && compare(1000) && compare(10000) && compare(100000));
}
