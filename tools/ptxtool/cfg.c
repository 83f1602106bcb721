#include "../common/names.h"
#include "functions.h"
#include "input.h"
#include "output.h"

#include <stdlib.h>

/* Graphviz cannot lay out a node of any size, and nobody could read one. */
enum {
    MOST_LINES = 24,
    MOST_COLUMNS = 72
};

/* Writes the inside of a DOT string. `context` counts its columns. */
static bool write_escaped(void *context, const char *bytes, size_t length) {
    size_t *column = context;
    for (size_t i = 0; i < length && bytes[i] != '\n'; i++) {
        if (++*column > MOST_COLUMNS) {
            print("...");
            return false;
        }
        bool is_special = bytes[i] == '"' || bytes[i] == '\\' || bytes[i] == '&';
        print(is_special || bytes[i] < ' ' ? "&#%d;" : "%c", (unsigned char)bytes[i]);
    }
    return true;
}

static void print_name(const char *name) {
    size_t column = 0;
    while (*name && write_escaped(&column, name, 1))
        name++;
}

static void print_line(const input *file, const ptx_statement *statement) {
    size_t column = 0;
    print("%3u  ", ptx_statement_location(file->module, statement).line);
    (void)ptx_render_statement(file->module, statement, PTX_STYLE_COMPACT,
                               (ptx_writer){write_escaped, &column});
    print("\\l");
}

static void print_code(const input *file, const ptx_flow *flow, uint32_t block) {
    uint32_t first = ptx_flow_block_first(flow, block);
    uint32_t length = ptx_flow_block_length(flow, block);
    if (ptx_flow_block_label(flow, block)) {
        print_name(ptx_symbol_name(ptx_flow_block_label(flow, block)));
        print(":\\l");
    }
    for (uint32_t i = 0; i < length; i++) {
        if (length > MOST_LINES && i == MOST_LINES / 2) {
            print("     ... %u more ...\\l", length - MOST_LINES);
            i += length - MOST_LINES;
        }
        print_line(file, ptx_flow_instruction(flow, first + i));
    }
}

static void print_block(const input *file, const ptx_flow *flow, uint32_t block) {
    print("  b%u [label=\"", block);
    if (block == 0 || block == ptx_flow_block_count(flow) - 1) {
        print("%s\", shape=oval];\n", block ? "exit" : "entry");
        return;
    }
    print_code(file, flow, block);
    if (!ptx_flow_is_reachable(flow, block))
        print("\", style=dashed, fontcolor=gray40];\n");
    else if (ptx_flow_branch_variation(flow, block) == PTX_VARIATION_THREAD)
        print("\", style=filled, fillcolor=moccasin];\n");
    else
        print("\"];\n");
}

/* An edge of a guarded jump is labelled with the predicate's value. */
static void print_edges(const ptx_flow *flow, uint32_t block) {
    ptx_indices successors = ptx_flow_successors(flow, block);
    uint32_t last = ptx_flow_block_first(flow, block) + ptx_flow_block_length(flow, block) - 1;
    const ptx_operand *guard = ptx_instruction_guard(ptx_flow_instruction(flow, last));
    for (size_t i = 0; i < successors.count; i++) {
        bool jumps = ptx_flow_edge_kind(flow, block, i) != PTX_EDGE_NEXT;
        bool is_negated = ptx_operand_flags(guard) & PTX_FLAG_NOT;
        print("  b%u -> b%u", block, successors.items[i]);
        if (guard && successors.count > 1)
            print(" [label=\" %s\"]", jumps != is_negated ? "true" : "false");
        print(";\n");
    }
}

static void print_graph(const input *file, const ptx_function *function, const ptx_flow *flow) {
    print("digraph \"");
    print_name(source_name(ptx_function_name(function)));
    print("\" {\n  graph [label=\"\\G%s\", labelloc=t, fontname=monospace];\n"
          "  node [shape=box, fontname=monospace, fontsize=10];\n"
          "  edge [fontname=monospace, fontsize=9];\n",
          ptx_flow_is_complete(flow) ? "" : " (incomplete: divergent branches are not shaded)");
    for (uint32_t block = 0; block < ptx_flow_block_count(flow); block++) {
        print_block(file, flow, block);
        print_edges(flow, block);
    }
    print("}\n");
}

static int explain_gap(const input *file, const char *function, ptx_flow_gap gap) {
    switch (gap) {
    case PTX_FLOW_GAP_INVALID_CODE:
        complain("%s: %s has invalid code, so its graph may lack edges; 'ptxtool check' shows it",
                 file->name, function);
        return EXIT_FINDINGS;
    case PTX_FLOW_GAP_TOO_MANY_EDGES:
        return complain("%s: gave up on %s, which has too many edges to draw", file->name,
                        function);
    case PTX_FLOW_GAP_TOO_MANY_VALUES:
        return complain("%s: gave up on the data flow of %s, so no branch is shaded as divergent",
                        file->name, function);
    default:
        return EXIT_FINE;
    }
}

static int draw_function(const input *file, const ptx_function *function) {
    ptx_flow *flow = NULL;
    ptx_status status = ptx_flow_new(file->module, function, &flow);
    ptx_flow_gap gap = ptx_flow_gap_of(flow);
    if (status == PTX_OK && gap != PTX_FLOW_GAP_TOO_MANY_EDGES)
        print_graph(file, function, flow);
    ptx_flow_free(flow);
    return worse(exit_status_of(status, file->name),
                 explain_gap(file, source_name(ptx_function_name(function)), gap));
}

static int draw_named(const input *file, const char *name) {
    name_list list = {0};
    int status = EXIT_FINE;
    if (!add_functions_named(&list, file->module, PTX_FUNCTION_NONE, name))
        status = exit_status_of(PTX_ERROR_MEMORY, file->name);
    else if (!list.count ||
             !ptx_function_is_defined(ptx_module_find_function(file->module, *list.names)))
        status = complain("%s does not define a function named '%s'; 'ptxtool ls' lists them",
                          file->name, name);
    else
        for (size_t i = 0; i < list.count; i++)
            status = worse(
                status, draw_function(file, ptx_module_find_function(file->module, list.names[i])));
    free((void *)list.names);
    return status;
}

static int draw(input *file, const request *asked) {
    if (file->has_syntax_errors)
        return EXIT_FINDINGS;
    if (asked->operand_count == 2)
        return draw_named(file, asked->operands[1]);
    int status = EXIT_FINE;
    for (const ptx_function *function = ptx_module_functions(file->module);
         function && !output_has_failed(); function = ptx_function_next(function))
        if (ptx_function_is_defined(function))
            status = worse(status, draw_function(file, function));
    return status;
}

static int run(const request *asked) {
    return with_input(asked->operands[0], asked, draw);
}

const verb cfg_verb = {
    .name = "cfg",
    .operands = "FILE [FUNCTION]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Draw control flow, for Graphviz",
    .description =
        "Prints a graph for the function, or for each one. A block whose branch depends\n"
        "on the thread is shaded, and one that cannot be reached is dashed.\n",
    .example = "ptxtool cfg kernel.ptx scale | dot -Tsvg > scale.svg",
    .options = {&color_option},
    .run = run,
};
