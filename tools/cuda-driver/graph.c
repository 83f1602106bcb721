/* Graphs of kernels, copies, fills and host functions. */
#include "driver.h"

struct CUgraphNode_st {
    handle handle;
    CUgraph graph;
    CUgraphNode next;
    size_t index; /* In the order that they were added. */
    command work;
    size_t *dependencies; /* By index. */
    size_t dependency_count;
};

struct CUgraph_st {
    handle handle;
    CUgraphNode first, last;
    size_t count;
    bool is_captured;
};

/* It has copies of the commands, since the graph may change or go. */
struct CUgraphExec_st {
    handle handle;
    size_t count;
    struct step {
        const void *node;
        command work;
        size_t in_order; /* The index of the step that runs in this one's place. */
        bool is_placed;
    } steps[];
};

static void clear_node(handle *object) {
    CUgraphNode node = (CUgraphNode)object;
    free_command(&node->work);
    free(node->dependencies);
}

static void clear_graph(handle *object) {
    for (CUgraphNode node = ((CUgraph)object)->first, next = NULL; node; node = next) {
        next = node->next;
        free_handle(node);
    }
}

CUresult new_graph(CUgraph *graph, bool is_captured) {
    if (!(*graph = new_handle(GRAPH_HANDLE, sizeof **graph, NULL, 0)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*graph)->handle.clear = clear_graph;
    (*graph)->is_captured = is_captured;
    return CUDA_SUCCESS;
}

bool is_being_captured(CUgraph graph) {
    return graph && FIND(GRAPH_HANDLE, graph) && graph->is_captured;
}

void end_capture(CUgraph graph) {
    graph->is_captured = false;
}

ENTRY cuGraphCreate(CUgraph *graph, unsigned flags) {
    TRY(initialized());
    REQUIRE(graph && flags == 0);
    return new_graph(graph, false);
}

ENTRY cuGraphDestroy(CUgraph graph) {
    REQUIRE(FIND(GRAPH_HANDLE, graph));
    free_handle(graph);
    return CUDA_SUCCESS;
}

/* ---- Nodes ---- */

static bool are_nodes_of(CUgraph graph, const CUgraphNode *nodes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!nodes || !FIND(NODE_HANDLE, nodes[i]) || nodes[i]->graph != graph)
            return false;
    return FIND(GRAPH_HANDLE, graph);
}

static CUresult depend(CUgraphNode node, const CUgraphNode *on, size_t count) {
    size_t *grown =
        realloc(node->dependencies, (node->dependency_count + count + 1) * sizeof *grown);
    if (!grown)
        return CUDA_ERROR_OUT_OF_MEMORY;
    node->dependencies = grown;
    for (size_t i = 0; i < count; i++)
        grown[node->dependency_count++] = on[i]->index;
    return CUDA_SUCCESS;
}

static CUresult add_node(CUgraphNode *added, CUgraph graph, const CUgraphNode *after, size_t count,
                         command work) {
    bool is_valid = added && are_nodes_of(graph, after, count);
    CUgraphNode node = is_valid ? new_handle(NODE_HANDLE, sizeof *node, NULL, 0) : NULL;
    if (!node) {
        free_command(&work);
        return is_valid ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_INVALID_VALUE;
    }
    node->handle.clear = clear_node;
    node->graph = graph;
    node->index = graph->count++;
    node->work = work;
    CUresult result = depend(node, after, count);
    *(graph->last ? &graph->last->next : &graph->first) = node;
    *added = graph->last = node;
    return result;
}

CUresult append_node(CUgraph graph, command work) {
    CUgraphNode added = NULL;
    return add_node(&added, graph, &graph->last, graph->last != NULL, work);
}

/* The later layout adds a kernel, which stands in for a function of NULL. */
static CUresult launch_of(command *work, const CUDA_KERNEL_NODE_PARAMS_v1 *p,
                          const CUDA_KERNEL_NODE_PARAMS_v2 *later) {
    REQUIRE(p);
    CUlaunchConfig config = {
        p->gridDimX,  p->gridDimY,       p->gridDimZ, p->blockDimX, p->blockDimY,
        p->blockDimZ, p->sharedMemBytes, NULL,        NULL,         0};
    return make_launch(work, p->func || !later ? p->func : (CUfunction)later->kern, &config,
                       p->kernelParams, p->extra);
}

static CUresult set_node(CUgraphNode node, command work) {
    bool fits = FIND(NODE_HANDLE, node) && node->work.type == work.type;
    free_command(fits ? &node->work : &work);
    if (fits)
        node->work = work;
    return fits ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult set_step(CUgraphExec executable, CUgraphNode node, command work) {
    bool is_known = FIND(EXECUTABLE_HANDLE, executable) && FIND(NODE_HANDLE, node) &&
                    node->index < executable->count;
    struct step *step = is_known ? &executable->steps[node->index] : NULL;
    bool fits = step && step->node == node && step->work.type == work.type;
    free_command(fits ? &step->work : &work);
    if (fits)
        step->work = work;
    return fits ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* Defines the three calls that take one layout of a kernel node's parameters. */
#define KERNEL_NODES(suffix, type, later)                                                          \
    ENTRY cuGraphAddKernelNode##suffix(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, \
                                       size_t count, const type *p) {                              \
        command work;                                                                              \
        TRY(launch_of(&work, (const void *)p, later));                                             \
        return add_node(node, graph, after, count, work);                                          \
    }                                                                                              \
    ENTRY cuGraphKernelNodeSetParams##suffix(CUgraphNode node, const type *p) {                    \
        command work;                                                                              \
        TRY(launch_of(&work, (const void *)p, later));                                             \
        return set_node(node, work);                                                               \
    }                                                                                              \
    ENTRY cuGraphExecKernelNodeSetParams##suffix(CUgraphExec executable, CUgraphNode node,         \
                                                 const type *p) {                                  \
        command work;                                                                              \
        TRY(launch_of(&work, (const void *)p, later));                                             \
        return set_step(executable, node, work);                                                   \
    }

KERNEL_NODES(, CUDA_KERNEL_NODE_PARAMS_v1, NULL)
KERNEL_NODES(_v2, CUDA_KERNEL_NODE_PARAMS_v2, p)

/* Likewise the two for a copy or a fill. */
#define MEMORY_NODES(kind, type, make)                                                             \
    ENTRY cuGraphAdd##kind##Node(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,       \
                                 size_t count, const type *p, CUcontext context) {                 \
        (void)context;                                                                             \
        command work;                                                                              \
        TRY(make(&work, p));                                                                       \
        return add_node(node, graph, after, count, work);                                          \
    }                                                                                              \
    ENTRY cuGraphExec##kind##NodeSetParams(CUgraphExec executable, CUgraphNode node,               \
                                           const type *p, CUcontext context) {                     \
        (void)context;                                                                             \
        command work;                                                                              \
        TRY(make(&work, p));                                                                       \
        return set_step(executable, node, work);                                                   \
    }

MEMORY_NODES(Memcpy, CUDA_MEMCPY3D, make_copy)
MEMORY_NODES(Memset, CUDA_MEMSET_NODE_PARAMS, make_fill)

ENTRY cuGraphAddHostNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                         const CUDA_HOST_NODE_PARAMS *p) {
    REQUIRE(p && p->fn);
    return add_node(node, graph, after, count, (command){CU_GRAPH_NODE_TYPE_HOST, .host = *p});
}

ENTRY cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                          size_t count) {
    return add_node(node, graph, after, count, (command){.type = CU_GRAPH_NODE_TYPE_EMPTY});
}

ENTRY cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                             size_t count) {
    REQUIRE(are_nodes_of(graph, from, count) && are_nodes_of(graph, to, count));
    for (size_t i = 0; i < count; i++)
        TRY(depend(to[i], &from[i], 1));
    return CUDA_SUCCESS;
}

/* An edge's data can only loosen it. */
ENTRY cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                const CUgraphEdgeData *data, size_t count) {
    (void)data;
    return cuGraphAddDependencies(graph, from, to, count);
}

ENTRY cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
    REQUIRE(FIND(GRAPH_HANDLE, graph) && count);
    CUgraphNode node = graph->first;
    for (size_t i = 0; nodes && i < *count; i++, node = node ? node->next : NULL)
        nodes[i] = node;
    *count = nodes && *count < graph->count ? *count : graph->count;
    return CUDA_SUCCESS;
}

ENTRY cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) {
    REQUIRE(FIND(NODE_HANDLE, node) && type);
    *type = node->work.type;
    return CUDA_SUCCESS;
}

/* ---- Executable graphs ---- */

static void clear_executable(handle *object) {
    CUgraphExec executable = (CUgraphExec)object;
    for (size_t i = 0; i < executable->count; i++)
        free_command(&executable->steps[i].work);
}

static bool is_ready(CUgraphExec executable, CUgraphNode node) {
    for (size_t i = 0; i < node->dependency_count; i++)
        if (!executable->steps[node->dependencies[i]].is_placed)
            return false;
    return !executable->steps[node->index].is_placed;
}

/* One pass places them all, unless an edge leads to an earlier node. */
static CUresult take_steps(CUgraphExec executable, CUgraph graph) {
    for (CUgraphNode node = graph->first; node; node = node->next) {
        executable->steps[node->index].node = node;
        TRY(copy_command(&executable->steps[executable->count++].work, &node->work));
    }
    for (size_t placed = 0, before = SIZE_MAX; placed < graph->count;) {
        if (placed == before)
            return explain(CUDA_ERROR_INVALID_VALUE, "the graph has a cycle");
        before = placed;
        for (CUgraphNode node = graph->first; node; node = node->next)
            if (is_ready(executable, node)) {
                executable->steps[node->index].is_placed = true;
                executable->steps[placed++].in_order = node->index;
            }
    }
    return CUDA_SUCCESS;
}

ENTRY cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                  unsigned long long flags) {
    (void)flags;
    REQUIRE(executable && FIND(GRAPH_HANDLE, graph));
    CUgraphExec made =
        new_handle(EXECUTABLE_HANDLE, sizeof *made + graph->count * sizeof *made->steps, NULL, 0);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    made->handle.clear = clear_executable;
    CUresult result = take_steps(made, graph);
    if (result == CUDA_SUCCESS)
        *executable = made;
    else
        free_handle(made);
    return result;
}

ENTRY cuGraphInstantiate_v2(CUgraphExec *executable, CUgraph graph, CUgraphNode *culprit, char *log,
                            size_t log_size) {
    if (culprit)
        *culprit = NULL;
    if (log && log_size)
        *log = '\0';
    return cuGraphInstantiateWithFlags(executable, graph, 0);
}

ENTRY cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, CUgraphNode *culprit, char *log,
                         size_t log_size) {
    return cuGraphInstantiate_v2(executable, graph, culprit, log, log_size);
}

ENTRY cuGraphUpload(CUgraphExec executable, CUstream stream) {
    CUgraph graph = NULL;
    REQUIRE(FIND(EXECUTABLE_HANDLE, executable));
    return find_capture(stream, &graph);
}

ENTRY cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    TRY(cuGraphUpload(executable, stream));
    for (size_t i = 0; i < executable->count; i++) {
        command work;
        TRY(copy_command(&work, &executable->steps[executable->steps[i].in_order].work));
        TRY(submit(stream, work));
    }
    return CUDA_SUCCESS;
}

ENTRY cuGraphExecDestroy(CUgraphExec executable) {
    REQUIRE(FIND(EXECUTABLE_HANDLE, executable));
    free_handle(executable);
    return CUDA_SUCCESS;
}
