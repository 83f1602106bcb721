/* Prints the module that interop.cu calls. */
#include <ptx/ptx.h>
#include <ptx/typed.h>

static const uint64_t mixed_bytes = 32;
static const ptx_variable mixed = {sizeof mixed, PTX_PARAM, PTX_B8,
                                   .align = 8,   .rank = 1, .dimensions = &mixed_bytes};

static ptx_value mixed_of(ptx_builder *b, ptx_value tail) {
    ptx_value inner = ptx_vector(b, PTX_VALUES(ptx_constant(PTX_S16, -2), 5.0));
    return ptx_vector(b, PTX_VALUES(ptx_constant(PTX_PRED, 1), inner, tail));
}

/* b ? c + u : 0 */
static void build_narrow(ptx_builder *b) {
    ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_VISIBLE, "built_narrow");
    ptx_new_result(b, PTX_S16);
    ptx_s32 sum = ptx_new_s32(b);
    ptx_s32 other = ptx_new_s32(b);
    ptx_emit_convert(b, PTX_S32, sum, PTX_S8, ptx_new_parameter_s8(b, "c"));
    ptx_emit_convert(b, PTX_S32, other, PTX_U16, ptx_new_parameter_u16(b, "u"));
    ptx_add_s32(b, sum, sum, other);
    ptx_emit_select(b, sum, ptx_new_parameter_pred(b, "b"), sum, 0);
    ptx_emit_return(b, sum);
    ptx_end_function(b);
}

/* h + d. A __half is a struct. */
static void build_half(ptx_builder *b) {
    static const uint64_t bytes = 2;
    static const ptx_variable half = {sizeof half, PTX_PARAM, PTX_B8,
                                      .align = 2,  .rank = 1, .dimensions = &bytes};
    ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_VISIBLE, "built_half");
    ptx_declare_result(b, NULL, &half);
    ptx_f16 h = ptx_new_f16(b);
    ptx_f16 d = ptx_new_f16(b);
    ptx_ld_b16(b, h, ptx_at(b, ptx_declare_parameter(b, "h", &half), 0), PTX_PARAM);
    ptx_emit_convert(b, PTX_F16, d, PTX_F64, ptx_new_parameter_f64(b, "d"));
    ptx_add_f16(b, h, h, d);
    ptx_emit_return(b, h);
    ptx_end_function(b);
}

/* compiled_narrow(-2, true) + compiled_struct({true, {-2, 5}, 7}) */
static void build_calls_back(ptx_builder *b) {
    ptx_value narrow =
        ptx_declare_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_EXTERN, "compiled_narrow", PTX_U8,
                             PTX_MODIFIERS(PTX_S16, PTX_PRED));
    ptx_value wide =
        ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_EXTERN, "compiled_struct");
    ptx_new_result(b, PTX_S64);
    ptx_declare_parameter(b, NULL, &mixed);
    ptx_end_declaration(b);
    ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_VISIBLE, "built_calls_back");
    ptx_new_result(b, PTX_S32);
    ptx_s32 x = ptx_new_s32(b);
    ptx_s32 y = ptx_new_s32(b);
    ptx_emit_call(b, x, narrow, PTX_VALUES(-2, 256));
    ptx_emit_call(b, y, wide, PTX_VALUES(mixed_of(b, ptx_float(7))));
    ptx_add_s32(b, x, x, y);
    ptx_emit_return(b, x);
    ptx_end_function(b);
}

int main(void) {
    ptx_validate_options validation = {sizeof validation, .relocatable = true};
    ptx_builder_options options = {sizeof options, .target = PTX_SM_80, .validation = &validation};
    ptx_module *module = NULL;
    ptx_builder *b = NULL;
    (void)ptx_module_new(NULL, &module);
    (void)ptx_builder_new(module, &options, NULL, &b);
    build_narrow(b);
    build_half(b);
    ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_VISIBLE, "built_struct");
    ptx_declare_result(b, NULL, &mixed);
    ptx_emit_return(b, mixed_of(b, ptx_new_parameter(b, PTX_F32, "tail")));
    ptx_end_function(b);
    build_calls_back(b);
    bool is_built =
        !ptx_builder_finish(b) && !ptx_render(module, PTX_STYLE_READABLE, ptx_file_writer(stdout));
    ptx_module_free(module);
    return !is_built;
}
