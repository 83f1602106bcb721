/* What the program that test_null.py writes is made of: one of each object, and how to judge. */
#ifndef TESTS_NULL_FIXTURE_H
#define TESTS_NULL_FIXTURE_H

#include "../discard.h"

#include <ptx/ptx.h>

#include <stdlib.h>
#include <string.h>

static struct {
    ptx_diagnostics *list;
    ptx_module *module; /* Complete, and what every other object describes. */
    ptx_module *edited; /* Its builder is open, in the middle of a kernel. */
    ptx_builder *builder;
    ptx_value value;
    const ptx_function *function;
    const ptx_statement *statement;
    ptx_flow *flow;
    ptx_listing *listing;
    ptx_device *device;
    ptx_program *program;
    ptx_device_address address;
    ptx_launch_config config;
    ptx_variable variable;
} live;

/* Where calls put what they make. */
static struct {
    ptx_diagnostics *ptx_diagnostics;
    ptx_module *ptx_module;
    ptx_builder *ptx_builder;
    ptx_flow *ptx_flow;
    ptx_listing *ptx_listing;
    ptx_device *ptx_device;
    ptx_program *ptx_program;
    char *text;
    ptx_device_address address;
} made;

static int failures;

static void need(ptx_status status) {
    if (status != PTX_OK)
        abort();
}

/* The call is printed first, so that the last line names the one that crashed. */
static void begin(const char *call) {
    static const char text[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                               ".entry k() { .reg .u32 x; mov.u32 x, 1; ret; }\n";
    (void)fprintf(stderr, "%s\n", call);
    need(ptx_diagnostics_new(NULL, &live.list));
    need(ptx_read(text, sizeof text, NULL, NULL, &live.module));
    need(ptx_read(text, sizeof text, NULL, NULL, &live.edited));
    live.function = ptx_module_functions(live.module);
    live.statement = ptx_statement_next(ptx_function_body(live.function));
    need(ptx_flow_new(live.module, live.function, &live.flow));
    need(ptx_list_functions(live.module, &live.listing));
    need(ptx_device_open_cpu(NULL, NULL, &live.device));
    need(ptx_load(live.device, live.module, NULL, &live.program));
    need(ptx_device_allocate(live.device, 1, NULL, &live.address));
    live.config = (ptx_launch_config){.size = sizeof live.config, .grid.x = 1, .block.x = 1};
    live.variable =
        (ptx_variable){.size = sizeof live.variable, .space = PTX_PARAM, .type = PTX_U32};

    need(ptx_builder_new(live.edited, NULL, live.list, &live.builder));
    ptx_begin_entry(live.builder, "open");
    live.value = ptx_new_parameter(live.builder, PTX_U32, NULL);
}

static void end(const char *call, bool is_as_documented) {
    if (!is_as_documented) {
        (void)printf("wrong answer from %s\n", call);
        (void)fflush(stdout);
        failures++;
    }
    (void)ptx_builder_finish(live.builder);
    if (made.address && strstr(call, "ptx_device_allocate"))
        ptx_device_release(live.device, made.address);
    ptx_string_free(made.text);
    ptx_program_free(made.ptx_program);
    ptx_device_free(made.ptx_device);
    ptx_listing_free(made.ptx_listing);
    ptx_flow_free(made.ptx_flow);
    ptx_module_free(made.ptx_module);
    ptx_diagnostics_free(made.ptx_diagnostics);
    memset(&made, 0, sizeof made);

    ptx_device_release(live.device, live.address);
    ptx_program_free(live.program);
    ptx_device_free(live.device);
    ptx_listing_free(live.listing);
    ptx_flow_free(live.flow);
    ptx_module_free(live.edited);
    ptx_module_free(live.module);
    ptx_diagnostics_free(live.list);
}

#define EXPECT(...) (begin(#__VA_ARGS__), end(#__VA_ARGS__, (__VA_ARGS__)))

#endif
