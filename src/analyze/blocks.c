/* Cuts a function into basic blocks, and finds the edges and the dominators. */
#include "analyze/flow.h"

#include "sema/call.h"
#include "sema/form/form.h"

enum {
    ENDS_BLOCK = PTX_EFFECT_BRANCH | PTX_EFFECT_RETURN | PTX_EFFECT_EXIT
};

typedef struct cutter {
    ptx_flow *flow;
    uint32_t *latest_from; /* By block: the latest block with an edge to it. */
    ptxi_pairs edges;
    int64_t budget;
} cutter;

const ptxi_callee *ptxi_callee_of(const ptx_flow *flow, uint32_t instruction) {
    if (!flow->callees || !(flow->instructions[instruction].effects & PTX_EFFECT_CALL))
        return NULL;
    const ptx_function *function = ptxi_called_function(flow->instructions[instruction].statement);
    return function ? flow->callees[function->symbol->id] : NULL;
}

static ptxi_instruction instruction_for(const ptx_statement *statement) {
    ptxi_instruction instruction = {.statement = statement, .signature = ptxi_form_of(statement)};
    instruction.effects = instruction.signature ? instruction.signature->effects : 0;
    const ptx_function *callee =
        instruction.effects & PTX_EFFECT_CALL ? ptxi_called_function(statement) : NULL;
    if (callee && ptxi_first_directive(&callee->directives, PTX_DIRECTIVE_NORETURN))
        instruction.effects |= PTX_EFFECT_EXIT;
    return instruction;
}

/* The operands that name the labels of a branch: its last, or those of the table that it names. */
static const ptx_operand *labels_of(const ptx_statement *branch, size_t *count) {
    const ptx_operand *last = ptx_statement_operand(branch, branch->operand_count - 1U);
    const ptx_symbol *table = ptx_operand_symbol(last);
    *count = 1;
    if (!table || table->kind != PTX_SYMBOL_BRANCH_TARGETS || !table->statement)
        return last;
    *count = table->statement->operand_count - 1U;
    return ptxi_operands(table->statement) + 1;
}

static void number_targets(cutter *c, const ptx_statement *branch) {
    size_t count = 0;
    const ptx_operand *labels = labels_of(branch, &count);
    if (!ptxi_spend(&c->budget, count))
        return;
    for (size_t i = 0; i < count; i++)
        ptxi_give_number(&c->flow->work, &c->flow->targets,
                         (ptxi_symbol_item){ptx_operand_symbol(labels + i), 0});
}

static bool list_instructions(cutter *c, uint32_t *block_limit) {
    ptx_flow *flow = c->flow;
    size_t statements = 0;
    PTXI_EACH_STATEMENT (statement, &flow->function->body) {
        flow->instruction_count += statement->kind == PTX_STATEMENT_INSTRUCTION;
        statements += statement->kind == PTX_STATEMENT_DIRECTIVE ? statement->operand_count : 0;
    }
    c->budget = ptxi_budget(flow) + (int64_t)statements;
    ptxi_instruction *instruction = flow->instructions =
        PTXI_TAKE(&flow->work, flow->instruction_count + 1, ptxi_instruction);
    if (!instruction)
        return false;
    *block_limit = 3;
    PTXI_EACH_STATEMENT (statement, &flow->function->body) {
        if (statement->kind != PTX_STATEMENT_INSTRUCTION)
            continue;
        *instruction = instruction_for(statement);
        flow->is_valid &= instruction->signature != NULL;
        flow->effects |= instruction->effects;
        *block_limit += (instruction->effects & ENDS_BLOCK) != 0;
        if (instruction->effects & PTX_EFFECT_BRANCH)
            number_targets(c, statement);
        instruction++;
    }
    *block_limit += (uint32_t)flow->targets.names.count;
    return !flow->work.failed;
}

static void cut(cutter *c) {
    ptx_flow *flow = c->flow;
    uint32_t block = 0;
    uint32_t instruction = 0;
    bool has_ended = true;
    PTXI_EACH_STATEMENT (statement, &flow->function->body) {
        uint32_t target =
            statement->kind == PTX_STATEMENT_LABEL
                ? ptxi_find_number(&flow->targets, (ptxi_symbol_item){statement->symbol, 0})
                : PTXI_NONE;
        if (target == PTXI_NONE && statement->kind != PTX_STATEMENT_INSTRUCTION)
            continue;
        if (has_ended || (target != PTXI_NONE && flow->blocks[block].first != instruction))
            flow->blocks[++block].first = instruction;
        has_ended = target == PTXI_NONE && flow->instructions[instruction].effects & ENDS_BLOCK;
        if (target == PTXI_NONE) {
            flow->instructions[instruction++].block = block;
            continue;
        }
        flow->block_of[target] = block;
        if (!flow->blocks[block].label)
            flow->blocks[block].label = statement->symbol;
    }
    flow->blocks[block + 1].first = flow->blocks[block + 2].first = instruction;
    flow->graph.count = block + 2;
}

static void add_edge(cutter *c, uint32_t from, uint32_t to) {
    if (c->latest_from[to] != from)
        (void)PTXI_ADD(&c->flow->work, &c->edges, (ptxi_pair){from, to});
    c->latest_from[to] = from;
}

static void add_branch_edges(cutter *c, uint32_t block, const ptx_statement *branch) {
    size_t count = 0;
    const ptx_operand *labels = labels_of(branch, &count);
    for (size_t i = 0; i < count && c->budget >= 0; i++) {
        uint32_t to = ptxi_block_named(c->flow, labels + i);
        if (to == PTXI_NONE)
            c->flow->is_valid = false;
        else
            add_edge(c, block, to);
    }
}

static void add_edges(cutter *c, uint32_t block) {
    uint32_t last = ptxi_last_instruction(c->flow, block);
    const ptxi_instruction *instruction = last == PTXI_NONE ? NULL : &c->flow->instructions[last];
    bool jumps = instruction && instruction->effects & ENDS_BLOCK;
    if (jumps && instruction->effects & PTX_EFFECT_BRANCH)
        add_branch_edges(c, block, instruction->statement);
    else if (jumps)
        add_edge(c, block, ptxi_exit_block(c->flow));
    if (!jumps || ptxi_guard(instruction->statement))
        add_edge(c, block, block + 1);
}

/* Predecessors are listed twice: the second time without those found to be unreachable. */
static bool link_blocks(cutter *c) {
    ptx_flow *flow = c->flow;
    ptxi_digraph *graph = &flow->graph;
    for (uint32_t block = 0; block < ptxi_exit_block(flow); block++)
        add_edges(c, block);
    if (!ptxi_group(&flow->work, &c->edges, graph->count, &graph->successors))
        return false;
    ptxi_reverse_pairs(&c->edges);
    if (!ptxi_group(&flow->work, &c->edges, graph->count, &graph->predecessors) ||
        !ptxi_find_tree(&flow->work, graph, &flow->dominators))
        return false;
    if (flow->dominators.reached == graph->count)
        return true;
    size_t kept = 0;
    for (size_t i = 0; i < c->edges.count; i++)
        if (ptxi_is_reachable(flow, c->edges.items[i].item))
            c->edges.items[kept++] = c->edges.items[i];
    c->edges.count = kept;
    return ptxi_group(&flow->work, &c->edges, graph->count, &graph->predecessors);
}

/* A func that returns goes on in its caller, so only a kernel ends that way. */
static void mark_exits(ptx_flow *flow) {
    flow->blocks[ptxi_exit_block(flow)].only_exits = flow->function->kind == PTX_FUNCTION_ENTRY;
    for (uint32_t i = flow->dominators.reached; i-- > 0;) {
        uint32_t block = flow->dominators.order[i];
        const ptxi_instruction *first = &flow->instructions[flow->blocks[block].first];
        uint32_t length = flow->blocks[block + 1].first - flow->blocks[block].first;
        if (ptxi_length(flow->graph.successors, block) != 1 ||
            (length && !(first->effects & ENDS_BLOCK)) ||
            (length && first->effects & PTX_EFFECT_CALL))
            continue;
        flow->blocks[block].only_exits =
            (length && first->effects & PTX_EFFECT_EXIT) ||
            flow->blocks[*ptxi_items(flow->graph.successors, block)].only_exits;
    }
}

bool ptxi_find_blocks(ptx_flow *flow) {
    cutter c = {.flow = flow};
    uint32_t block_limit = 0;
    flow->is_valid = !flow->function->is_damaged;
    if (!list_instructions(&c, &block_limit))
        return false;
    flow->blocks = PTXI_TAKE(&flow->work, block_limit + 1, ptxi_block);
    flow->block_of = ptxi_take_indices(&flow->work, flow->targets.names.count);
    c.latest_from = ptxi_take_indices(&flow->work, block_limit);
    if (flow->work.failed)
        return false;
    cut(&c);
    if (!link_blocks(&c) || !ptxi_find_reconvergence(flow, NULL, &flow->post_dominators))
        return false;
    mark_exits(flow);
    flow->has_every_edge = c.budget >= 0;
    return flow->is_valid && flow->has_every_edge;
}
