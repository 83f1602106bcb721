/* Builds y = a * x + y and prints its PTX. With --run, launches it and checks the answer. */
#include <ptx/ptx.h>
#include <ptx/typed.h>

#include <string.h>

static void build_saxpy(ptx_builder *b) {
    ptx_begin_entry(b, "saxpy");
    ptx_u32 n = ptx_new_parameter_u32(b, "n");
    ptx_f32 a = ptx_new_parameter_f32(b, "a");
    ptx_u64 x = ptx_new_parameter_u64(b, "x");
    ptx_u64 y = ptx_new_parameter_u64(b, "y");
    ptx_u32 i = ptx_new_u32(b);
    ptx_pred inside = ptx_new_pred(b);
    ptx_f32 xi = ptx_new_f32(b);
    ptx_f32 yi = ptx_new_f32(b);

    ptx_emit_thread_index(b, i, PTX_SELECTOR_X);
    ptx_setp_u32(b, inside, i, n, PTX_LT);
    ptx_begin_if(b, inside);
    ptx_mad_wide_u32(b, x, i, sizeof(float), x);
    ptx_mad_wide_u32(b, y, i, sizeof(float), y);
    ptx_ld_f32(b, xi, ptx_at(b, x, 0), PTX_GLOBAL);
    ptx_ld_f32(b, yi, ptx_at(b, y, 0), PTX_GLOBAL);
    ptx_fma_f32(b, yi, a, xi, yi, PTX_RN);
    ptx_st_f32(b, ptx_at(b, y, 0), yi, PTX_GLOBAL);
    ptx_end_if(b);
    ptx_ret(b);
    ptx_end_function(b);
}

enum {
    COUNT = 1000,
    BLOCK = 128
};

/* `vectors` is x and then y. */
static ptx_status launch(const ptx_device *device, const ptx_program *program, float a,
                         float vectors[2][COUNT], ptx_diagnostics *log) {
    uint32_t n = COUNT;
    ptx_device_address x = 0;
    ptx_status status = ptx_device_allocate(device, 2 * sizeof vectors[0], log, &x);
    ptx_device_address y = x + sizeof vectors[0];
    ptx_argument arguments[] = {PTX_ARGUMENT(n), PTX_ARGUMENT(a), PTX_ARGUMENT(x), PTX_ARGUMENT(y)};
    ptx_launch_config config = PTX_INIT(ptx_launch_config);
    config.grid = (ptx_dim3){(COUNT + BLOCK - 1) / BLOCK, 1, 1};
    config.block = (ptx_dim3){BLOCK, 1, 1};
    if (status == PTX_OK)
        status = ptx_device_write(device, x, vectors, 2 * sizeof vectors[0], log);
    if (status == PTX_OK)
        status = ptx_launch(program, "saxpy", &config, arguments, 4, log);
    if (status == PTX_OK)
        status = ptx_device_read(device, vectors[1], y, sizeof vectors[1], log);
    ptx_device_release(device, x);
    return status;
}

static ptx_status run(const ptx_module *module, ptx_diagnostics *log, int *wrong) {
    float vectors[2][COUNT];
    for (int i = 0; i < COUNT; i++) {
        vectors[0][i] = (float)i;
        vectors[1][i] = 1;
    }
    ptx_device *device = NULL;
    ptx_program *program = NULL;
    ptx_status status = ptx_device_open(NULL, NULL, &device);
    if (status != PTX_OK) /* There is no GPU. */
        status = ptx_device_open_cpu(NULL, log, &device);
    if (status == PTX_OK)
        status = ptx_load(device, module, log, &program);
    if (status == PTX_OK)
        status = launch(device, program, 2, vectors, log);
    for (int i = 0; i < COUNT; i++)
        *wrong += vectors[1][i] != 2 * (float)i + 1;
    if (status == PTX_OK)
        printf("saxpy: %d of %d results on the %s match the host's\n", COUNT - *wrong, COUNT,
               ptx_device_describe(device)->name);
    ptx_program_free(program);
    ptx_device_free(device);
    return status;
}

int main(int argc, char **argv) {
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "--run") != 0)) {
        fputs("usage: saxpy [--run]\n", stderr);
        return 2;
    }
    ptx_diagnostics *log = NULL;
    ptx_module *module = NULL;
    ptx_builder *b = NULL;
    ptx_diagnostics_new(NULL, &log);
    ptx_module_new(NULL, &module);
    ptx_builder_new(module, NULL, log, &b);
    build_saxpy(b);
    ptx_status status = ptx_builder_finish(b); /* The one check that building needs. */

    int wrong = 0;
    if (status == PTX_OK)
        status = argc == 2 ? run(module, log, &wrong)
                           : ptx_render(module, PTX_STYLE_READABLE, ptx_file_writer(stdout));
    ptx_diagnostics_print(log, PTX_PRINT_TEXT, ptx_file_writer(stderr));
    ptx_diagnostics_free(log);
    ptx_module_free(module);
    return status != PTX_OK || wrong;
}
