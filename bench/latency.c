/* Reads, validates and frees a 20-line kernel, beside NVIDIA's compiler library only parsing it. */
#include "timing.h"

#include <ptx/ptx.h>

#ifdef HAVE_NVPTXCOMPILER
#include <nvPTXCompiler.h>
#endif

static const char kernel[] = ".version 8.0\n"
                             ".target sm_80\n"
                             ".address_size 64\n"
                             ".visible .entry scale(.param .u64 data, .param .u32 count) {\n"
                             "    .reg .pred %p<2>;\n"
                             "    .reg .b32 %r<4>;\n"
                             "    .reg .f32 %f<3>;\n"
                             "    .reg .b64 %rd<4>;\n"
                             "    ld.param.u64 %rd1, [data];\n"
                             "    ld.param.u32 %r1, [count];\n"
                             "    mov.u32 %r2, %tid.x;\n"
                             "    setp.ge.u32 %p1, %r2, %r1;\n"
                             "    @%p1 bra done;\n"
                             "    cvta.to.global.u64 %rd2, %rd1;\n"
                             "    mad.wide.u32 %rd3, %r2, 4, %rd2;\n"
                             "    ld.global.f32 %f1, [%rd3];\n"
                             "    mul.f32 %f2, %f1, 0f40000000;\n"
                             "    st.global.f32 [%rd3], %f2;\n"
                             "done: ret;\n"
                             "}\n";

static bool check_with_libptx(void *unused) {
    (void)unused;
    ptx_module *module = NULL;
    bool is_valid = ptx_read(kernel, sizeof kernel, NULL, NULL, &module) == PTX_OK &&
                    ptx_validate(module, NULL, NULL) == PTX_OK;
    ptx_module_free(module);
    return is_valid;
}

#ifdef HAVE_NVPTXCOMPILER
static bool parse_with_nvidia(void *unused) {
    (void)unused;
    /* For a virtual architecture it generates no code. */
    const char *options[] = {"--gpu-name=compute_80"};
    nvPTXCompilerHandle compiler = NULL;
    if (nvPTXCompilerCreate(&compiler, sizeof kernel - 1, kernel) != NVPTXCOMPILE_SUCCESS)
        return false;
    bool is_valid = nvPTXCompilerCompile(compiler, 1, options) == NVPTXCOMPILE_PARSE_ONLY_SUCCESS;
    nvPTXCompilerDestroy(&compiler);
    return is_valid;
}
#endif

int main(void) {
    contender runners[] = {
        {.work = check_with_libptx},
#ifdef HAVE_NVPTXCOMPILER
        {.work = parse_with_nvidia},
#endif
    };
    int count = (int)(sizeof runners / sizeof runners[0]);
    if (!race(runners, count))
        return 1;
    printf("libptx reads, validates and frees a 20-line kernel in %.1f us\n",
           runners[0].seconds * 1e6);
    double theirs = runners[count - 1].seconds;
    if (count > 1)
        printf("libnvptxcompiler parses it in %.0f us: %.0fx\n", theirs * 1e6,
               theirs / runners[0].seconds);
    else
        puts("no baseline: libnvptxcompiler is not in the folder that -Dtoolkit names");
    return 0;
}
