/* One module that uses every composed sequence, and the typed layer as both C and C++ see it.
 * Built as a program it prints the PTX, for ptxas to judge. */
#include "sampler.h"

#include <ptx/typed.h>

static void convert_all_ways(ptx_builder *b) {
    static const ptx_modifier types[] = {PTX_PRED, PTX_U8,  PTX_S8,  PTX_U16, PTX_S16,
                                         PTX_U32,  PTX_S32, PTX_B32, PTX_U64, PTX_S64,
                                         PTX_F16,  PTX_F32, PTX_F64, PTX_BF16};
    const size_t count = sizeof types / sizeof types[0];
    ptx_pred p = ptx_new_pred(b);
    for (size_t i = 0; i < count; i++) {
        ptx_value d = ptx_new_register(b, types[i]);
        for (size_t j = 0; j < count; j++) {
            ptx_value a = ptx_new_register(b, types[j]);
            ptx_guard_next(b, j % 2 ? p.value : ptx_no_value());
            ptx_emit_convert(b, types[i], d, types[j], a);
        }
        if (ptx_type_bits(types[i]) != 8)
            ptx_emit_select(b, d, ptx_not(p), d, d);
        ptx_value identity = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, NULL);
        ptx_new_result(b, types[i]);
        ptx_emit_return(b, ptx_new_parameter(b, types[i], NULL));
        ptx_end_function(b);
        ptx_emit_call(b, d, identity, PTX_VALUES(d));
    }
}

static void call_all_ways(ptx_builder *b, ptx_u64 pointer) {
    ptx_s32 n = ptx_new_s32(b);
    ptx_f32 x = ptx_new_f32(b);
    ptx_value prototype = ptx_declare_function(b, PTX_FUNCTION_PROTOTYPE, PTX_LINKAGE_INTERNAL,
                                               NULL, PTX_F32, PTX_MODIFIERS(PTX_S32, PTX_F64));
    ptx_begin_for(b, n, 0, 4, 1);
    ptx_emit_indirect_call(b, x, pointer, prototype, PTX_VALUES(n, 0.5));
    ptx_emit_indirect_call(b, ptx_no_value(), pointer, prototype, PTX_VALUES(-1, 0.25));
    ptx_end_loop(b);
    ptx_value lane = ptx_special(b, PTX_SREG_LANEID, 0);
    ptx_emit_printf(b, "%*d %g %g %p %c %u\n", PTX_VALUES(3, n, x, 1.5f, pointer, 'c', lane));
}

void build_sampler(ptx_builder *b) {
    ptx_builder_tag(b, "sampler");
    ptx_begin_entry(b, ptx_legal_name(b, "the sampler"));
    ptx_emit_function_directive(b, PTX_DIRECTIVE_MAXNTID, PTX_VALUES(64, 2));
    ptx_u64 pointer = ptx_new_parameter_u64(b, "pointer");
    ptx_pred flag = ptx_new_parameter_pred(b, "flag");
    ptx_u32 i = ptx_new_u32(b);
    ptx_f32 x = ptx_new_f32(b);
    ptx_emit_comment(b, "A comment.");
    ptx_emit_loc(b, "sampler.src", 1, 1);
    ptx_emit_thread_index(b, i, PTX_SELECTOR_Z);
    ptx_setp_u32_4(b, ptx_pair(b, flag, ptx_sink()), i, sizeof(int), ptx_not(flag), PTX_LT,
                   PTX_AND);
    ptx_begin_if(b, flag);
    ptx_ld_f32(b, x, ptx_at(b, pointer, 4), PTX_GLOBAL);
    ptx_fma_f32(b, x, x, 2.0f, 0.5, PTX_RN);
    ptx_begin_else(b);
    ptx_emit_text(b, ".reg .f32 t; abs.f32 t, %0; neg.f32 %0, t;", PTX_VALUES(x));
    ptx_end_if(b);
    convert_all_ways(b);
    call_all_ways(b, pointer);
    ptx_ret(b);
    ptx_end_function(b);
}

#ifdef SAMPLER_MAIN
int main(void) {
    ptx_diagnostics *log = NULL;
    ptx_module *module = NULL;
    ptx_builder *b = NULL;
    ptx_diagnostics_new(NULL, &log);
    ptx_module_new(NULL, &module);
    ptx_builder_new(module, NULL, log, &b);
    build_sampler(b);
    bool is_done = ptx_builder_finish(b) == PTX_OK &&
                   ptx_render(module, PTX_STYLE_READABLE, ptx_file_writer(stdout)) == PTX_OK;
    ptx_diagnostics_print(log, PTX_PRINT_TEXT, ptx_file_writer(stderr));
    ptx_diagnostics_free(log);
    ptx_module_free(module);
    return !is_done;
}
#endif
