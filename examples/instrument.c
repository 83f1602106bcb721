/* Reads a module and adds a counter before each global load: load_counts[k] is how many times the
 * kth one ran. Without a file it takes a small kernel of its own, which --run can launch. */
#include "example.h"

#include <ptx/typed.h>

#include <string.h>

static const char sample[] = ".version 7.0\n"
                             ".target sm_70\n"
                             ".address_size 64\n"
                             "\n"
                             "// Replaces each odd item with the item before it.\n"
                             ".visible .entry smear(.param .u64 items)\n"
                             "{\n"
                             "    .reg .pred %odd;\n"
                             "    .reg .u32 %r<3>;\n"
                             "    .reg .u64 %at;\n"
                             "    ld.param.u64 %at, [items];\n"
                             "    mov.u32 %r0, %tid.x;\n"
                             "    mad.wide.u32 %at, %r0, 4, %at;\n"
                             "    ld.global.u32 %r1, [%at];\n"
                             "    and.b32 %r2, %r0, 1;\n"
                             "    setp.ne.u32 %odd, %r2, 0;\n"
                             "    @%odd ld.global.u32 %r1, [%at+-4];\n"
                             "    st.global.u32 [%at], %r1;\n"
                             "    ret;\n"
                             "}\n";

static bool is_global_load(const ptx_statement *statement) {
    ptx_opcode opcode = ptx_instruction_opcode(statement);
    return (opcode == PTX_OP_LD || opcode == PTX_OP_LDU) &&
           ptx_instruction_has(statement, PTX_GLOBAL);
}

static uint64_t count_loads(const ptx_module *module) {
    uint64_t count = 0;
    for (const ptx_function *f = ptx_module_functions(module); f; f = ptx_function_next(f))
        for (const ptx_statement *s = ptx_function_body(f); s; s = ptx_statement_next(s))
            count += is_global_load(s);
    return count;
}

static void instrument(ptx_builder *b, const ptx_module *module) {
    ptx_value counts = ptx_no_value();
    int64_t site = 0;
    for (const ptx_function *f = ptx_module_functions(module); f; f = ptx_function_next(f)) {
        for (const ptx_statement *s = ptx_function_body(f); s; s = ptx_statement_next(s)) {
            if (!is_global_load(s))
                continue;
            ptx_edit_before(b, s);
            if (site == 0)
                counts = ptx_declare_array(b, "load_counts", PTX_GLOBAL, PTX_U64,
                                           count_loads(module), 0);
            ptx_guard_next(b, ptx_operand_value(b, ptx_instruction_guard(s)));
            ptx_red_u64(b, ptx_at(b, counts, 8 * site++), 1, PTX_GLOBAL, PTX_ADD);
        }
    }
}

static void run(example *e) {
    uint32_t items[128];
    for (uint32_t i = 0; i < COUNT_OF(items); i++)
        items[i] = i;
    example_launch(e, "smear", COUNT_OF(items), (example_argument[]){ARRAY(items)}, 1);
    for (uint32_t i = 0; i < COUNT_OF(items); i++)
        example_compare(e, items[i] == i - i % 2);

    uint64_t counts[2] = {0};
    ptx_device_address address = 0;
    if (e->status == PTX_OK)
        e->status = ptx_program_find_variable(e->program, "load_counts", e->log, &address);
    if (e->status == PTX_OK)
        e->status = ptx_device_read(e->device, counts, address, sizeof counts, e->log);
    example_compare(e, counts[0] == COUNT_OF(items));
    example_compare(e, counts[1] == COUNT_OF(items) / 2);
}

int main(int argc, char **argv) {
    example e = example_start("instrument", "[FILE]", argc, argv);
    if (e.operand && e.runs) {
        fputs("instrument: --run launches the built-in kernel, and takes no file\n", stderr);
        ptx_diagnostics_free(e.log);
        return 2;
    }
    e.status = e.operand ? ptx_read_file(e.operand, NULL, e.log, &e.module)
                         : ptx_read(sample, strlen(sample), NULL, e.log, &e.module);
    ptx_builder *b = example_builder(&e, PTX_TARGET_NONE);
    instrument(b, e.module);
    if (example_finish(&e, b))
        run(&e);
    return example_end(&e);
}
