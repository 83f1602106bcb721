/* Builds, validates and renders a kernel, beside one snprintf for each of its instructions. */
#include "timing.h"

#include <ptx/ptx.h>
#include <ptx/typed.h>

#include <stdlib.h>

enum {
    STEP_INSTRUCTIONS = 5,
    STEP_BYTES = 256
};

typedef struct kernel {
    int steps;
    char *text; /* Room for snprintf, made once: it is given every advantage. */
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

static bool build_with_libptx(void *context) {
    const kernel *wanted = context;
    ptx_module *module = NULL;
    ptx_builder *b = NULL;
    ptx_module_new(NULL, &module);
    ptx_builder_new(module, NULL, NULL, &b);
    ptx_begin_entry(b, "kernel");
    ptx_u64 data = ptx_new_parameter_u64(b, "data");
    ptx_u32 index = ptx_new_parameter_u32(b, "index");
    for (int step = 0; step < wanted->steps; step++)
        build_step(b, step, data, index);
    ptx_ret(b);
    ptx_end_function(b);
    char *text = NULL;
    bool is_built = ptx_builder_finish(b) == PTX_OK &&
                    ptx_render_string(module, PTX_STYLE_READABLE, NULL, &text) == PTX_OK;
    ptx_string_free(text);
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
    kernel wanted = {.steps = instructions / STEP_INSTRUCTIONS};
    wanted.text = calloc((size_t)wanted.steps + 1, STEP_BYTES);
    contender runners[] = {{build_with_libptx, &wanted, 0}, {print_with_snprintf, &wanted, 0}};
    bool is_timed = wanted.text && race(runners, 2);
    free(wanted.text);
    if (is_timed)
        printf("%6d instructions: libptx %.0f ns each, snprintf %.0f ns: %.2fx its time\n",
               instructions, runners[0].seconds * 1e9 / instructions,
               runners[1].seconds * 1e9 / instructions, runners[0].seconds / runners[1].seconds);
    return is_timed;
}

int main(void) {
    return !(compare(100) && compare(1000) && compare(10000) && compare(100000));
}
