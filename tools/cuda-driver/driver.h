/* What the files of the stand-in libcuda.so.1 share. It is a client of libptx's public API, with
 * one CPU device for the process. Work is done when it is submitted, which is an order that every
 * stream and graph allows. */
#ifndef CUDA_DRIVER_DRIVER_H
#define CUDA_DRIVER_DRIVER_H

#include "cuda_abi.h"

#include <ptx/ptx.h>

#include <stdlib.h>
#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#define ENTRY __attribute__((visibility("default"))) CUresult
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the caller with any result but success. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult failure = (call);                                                                 \
        if (failure != CUDA_SUCCESS)                                                               \
            return failure;                                                                        \
    } while (false)

#define REQUIRE(condition) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE)

enum {
    DEFAULT_SHARED_BYTES = 48 * 1024,
    PORTABLE_CLUSTER_BLOCKS = 8,
    MAX_THREADS = 1024
};

/* ---- start.c ---- */

/* NULL until cuInit has succeeded. */
extern ptx_device *_Atomic the_device;
extern ptx_cpu_options the_options;

CUresult initialized(void);

/* Prints a line on standard error, and gives `result`. */
CUresult explain(CUresult result, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A list for one call, or NULL without memory. */
ptx_diagnostics *new_list(void);
void show_diagnostics(const ptx_diagnostics *list);

/* Tells `ptxtool exec` of a launch's findings. */
void report_findings(const char *file, const ptx_diagnostics *list);

/* `invalid` is the result for any failure but a lack of memory. */
CUresult result_of(ptx_status status, CUresult invalid);

/* The result for a status. Shows the diagnostics of a failure, and frees the list. */
CUresult conclude(ptx_status status, ptx_diagnostics *list);

/* ---- handle.c: what has been handed out, so that a stale handle is an error and not a crash ----
 */

typedef enum handle_kind {
    CONTEXT_HANDLE,
    MODULE_HANDLE,
    FUNCTION_HANDLE,
    STREAM_HANDLE,
    EVENT_HANDLE,
    GRAPH_HANDLE,
    NODE_HANDLE,
    EXECUTABLE_HANDLE,
    LINK_HANDLE,
    MEMORY_HANDLE /* Known by its address. */
} handle_kind;

/* The first member of each such object. */
typedef struct handle {
    UT_hash_handle hh;
    uint64_t key[2];
    CUcontext owner;                      /* Which frees it when it is destroyed, or NULL. */
    void (*clear)(struct handle *object); /* Frees what it holds. May be NULL. */
} handle;

/* A zeroed object, known by `address` or, for 0, by its own. NULL without memory. */
void *new_handle(handle_kind kind, size_t size, CUcontext owner, uint64_t address);

/* NULL if there is no such object. */
void *find_handle(handle_kind kind, uint64_t address);
#define FIND(kind, pointer) find_handle((kind), (uintptr_t)(pointer))
#define REQUIRE_HANDLE(kind, pointer)                                                              \
    TRY(FIND(kind, pointer) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE)

void free_handle(void *object);
void free_handles_of(CUcontext owner);

/* ---- context.c ---- */

struct CUctx_st {
    handle handle;
    unsigned flags;
    _Atomic unsigned fault; /* A kernel's, which every later call repeats. */
    size_t limits[CU_LIMIT_PERSISTING_L2_CACHE_SIZE + 1];
};

/* The calling thread's, or NULL. */
CUcontext current_context(void);

/* Success if the thread has a context that can be used. */
CUresult in_context(void);

/* ---- image.c, module.c, function.c ---- */

/* A CUlibrary is one too, with no owner. */
struct CUmod_st {
    handle handle;
    char *name;
    ptx_module *module;
    ptx_program *program;
    CUfunction *functions; /* In the order of the program's kernels. */
};

/* A CUkernel is one too. */
struct CUfunc_st {
    handle handle;
    CUmodule module;
    const ptx_kernel *kernel;
    int attributes[CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE + 1];
    _Atomic uint64_t shown_findings; /* A hash of those that its latest launch printed. */
};

/* The options of a load or a link. */
typedef struct jit_options {
    unsigned count;
    CUjit_option *keys;
    void **values;
} jit_options;

/* Puts diagnostics in the logs that the options give, and those of a failure on standard error too.
 */
void write_logs(jit_options options, const ptx_diagnostics *list, bool has_failed);

/* Reads PTX text, or says that it is something else. The caller frees *module, whatever the
 * outcome. */
CUresult read_image(const void *image, size_t length, const char *name, ptx_diagnostics *list,
                    ptx_module **module);

/* A file's bytes and a NUL, which the caller frees. */
CUresult read_file(const char *path, char **bytes, size_t *length);

void set_default_attributes(CUfunction function);

/* ---- stream.c, launch.c, copy.c: work for a stream or a graph ---- */

/* Rows of bytes. A pitch is unused where there is one row. */
typedef struct rows {
    uint64_t address;
    size_t pitch;
    size_t slice_pitch;
    bool is_on_host;
} rows;

typedef struct command {
    CUgraphNodeType type;
    union {
        struct {
            CUfunction function;
            ptx_launch_config config;
            void **values; /* Owned: the pointers, and then what they point to. */
        } launch;
        struct {
            rows to, from;
            size_t width, height, depth;
            uint32_t pattern; /* Of a fill, in which every four bytes are alike. */
        } copy;
        CUDA_HOST_NODE_PARAMS host;
    };
} command;

/* Runs it, or adds it to the graph that the stream is capturing. It is freed either way. */
CUresult submit(CUstream stream, command work);

/* On failure, *to can still be freed. */
CUresult copy_command(command *to, const command *from);
void free_command(command *work);

static inline uint64_t volume_of(ptx_dim3 extent) {
    return (uint64_t)extent.x * extent.y * extent.z;
}

/* With the cluster that the attributes of the launch, or else of the function, give. */
ptx_launch_config shape_of(CUfunction function, const CUlaunchConfig *config);
CUresult make_launch(command *work, CUfunction function, const CUlaunchConfig *config,
                     void **values, void **extra);
CUresult run_launch(const command *work);
CUresult make_copy(command *work, const CUDA_MEMCPY3D *copy);
CUresult make_fill(command *work, const CUDA_MEMSET_NODE_PARAMS *fill);
CUresult run_copy(const command *work);

/* ---- Graphs ---- */

/* Sets *graph to the one that a stream is capturing, or to NULL. */
CUresult find_capture(CUstream stream, CUgraph *graph);

/* Takes the command, for a node that comes after all the others. */
CUresult append_node(CUgraph graph, command work);
CUresult new_graph(CUgraph *graph, bool is_captured);

/* False for NULL, and for a graph that has been destroyed. */
bool is_being_captured(CUgraph graph);
void end_capture(CUgraph graph);

#endif
