/* The functions of a module from outside: signatures, checksums, extraction and C bindings. */
#ifndef PTX_INSPECT_H
#define PTX_INSPECT_H

#include <ptx/model.h>

PTX_BEGIN_DECLS

/* The extent of a block, a cluster or a grid. A y or z of 0 counts as 1, so {256} will do. */
typedef struct ptx_dim3 {
    uint32_t x, y, z;
} ptx_dim3;

/* A parameter or a result. Only the library makes these, so members may be added at the end. */
typedef struct ptx_parameter {
    const char *name;
    ptx_modifier space; /* PTX_PARAM, or for a func PTX_REG. */
    ptx_modifier type;  /* Of each element, where is_array. */
    uint64_t bytes;     /* 0 for an unsized array, and for a texture, sampler or surface. */
    /* From the first parameter, with each at its alignment. The assembler may put one that is
     * aligned to more than 16 elsewhere, so launch with a pointer to each argument. */
    uint64_t offset;
    uint32_t alignment;
    bool is_array;   /* Or a vector. A struct is an array of PTX_B8. */
    bool is_pointer; /* Declared with .ptr, which most pointers are not. */
} ptx_parameter;

/* An entry or a func. Only the library makes these, so members may be added at the end. Whatever
 * the PTX does not declare is 0. */
typedef struct ptx_signature {
    const char *name;
    const ptx_function *function; /* Good only while the module lives. */
    ptx_function_kind kind;
    ptx_linkage linkage;
    bool is_defined;
    unsigned address_size; /* That of the module. */

    /* Its place in the text that was read, whatever #line markers say. 0 for built code. */
    uint32_t first_line, last_line;
    uint32_t text_offset, text_length;

    size_t parameter_count, result_count;
    const ptx_parameter *const *parameters, *const *results;
    uint64_t parameter_bytes;

    /* The .shared variables that an entry declares or reaches, through calls, aliases and function
     * pointers too, as ptxas lays them out. An optimizer may drop some: ptx_kernel has its figure.
     */
    uint64_t shared_bytes;
    bool uses_dynamic_shared;

    ptx_dim3 required_block;     /* .reqntid */
    ptx_dim3 max_block;          /* .maxntid, of which only the product binds. */
    ptx_dim3 required_cluster;   /* .reqnctapercluster */
    uint32_t max_cluster_blocks; /* .maxclusterrank */
    uint32_t min_blocks_per_sm;  /* .minnctapersm */
    uint32_t max_registers;      /* .maxnreg */
    bool needs_cluster;          /* .explicitcluster */
    bool blocks_are_clusters;    /* .blocksareclusters */

    /* The listing gave up on shared_bytes and uses_dynamic_shared, which takes thousands of kernels
     * that each reach thousands of .shared variables. */
    bool shared_is_unknown;
} ptx_signature;

/* The signatures of a module. It owns them and their strings, and outlives the module. */
typedef struct ptx_listing ptx_listing;

/* Lists each entry and func in order, declarations included. The module may have syntax errors:
 * what could be read is listed. The caller frees *listing with ptx_listing_free. */
PTX_API ptx_status ptx_list_functions(const ptx_module *module, ptx_listing **listing);
PTX_API void ptx_listing_free(ptx_listing *listing);

PTX_API size_t ptx_listing_count(const ptx_listing *listing);
PTX_API const ptx_signature *ptx_listing_at(const ptx_listing *listing, size_t index);

/* The definition with that name, or else the first declaration, or NULL. */
PTX_API const ptx_signature *ptx_listing_find(const ptx_listing *listing, const char *name);

/* 32 hex digits and a NUL. */
typedef struct ptx_checksum {
    char hex[33];
} ptx_checksum;

/* The 128-bit FNV-1a hash of a function's compact text, so comments and layout do not count. It
 * covers neither callees nor the header: for those, hash the text of ptx_extract. It is no defence
 * against a collision that is made on purpose. */
PTX_API ptx_status ptx_function_checksum(const ptx_module *module, const ptx_function *function,
                                         ptx_checksum *checksum);

/* Makes a module of the named functions and all that they reach, under the same header. It is valid
 * if the source is. After PTX_OK the caller frees *extracted, which needs nothing of the source;
 * otherwise it is NULL. PTX_ERROR_NOT_FOUND for an unknown name. */
PTX_API ptx_status ptx_extract(const ptx_module *module, const char *const *names, size_t count,
                               ptx_diagnostics *diagnostics, ptx_module **extracted);

/* Describes the one form that an instruction is, or most looks like: its operands, the header that
 * it needs, and where it can, an example and a CUDA C++ function that wraps it in `asm volatile`.
 * PTX_ERROR_NOT_FOUND, with nothing written, if no form has its modifiers. */
PTX_API ptx_status ptx_explain_instruction(const ptx_statement *instruction, ptx_writer writer);

typedef struct ptx_bindings_options {
    size_t size;
    /* Begins every name in the header: "kernel" by default. A C identifier that begins with a
     * letter, and not with "ptx". */
    const char *prefix;
    bool embed; /* Adds the module's text, and a function that loads it. */
} ptx_bindings_options;

/* Writes a header for C and C++ with typed functions that pack and launch each kernel through
 * <ptx/jit.h>. PTX_ERROR_INVALID, with nothing written, if the module has syntax errors. */
PTX_API ptx_status ptx_write_bindings(const ptx_module *module, const ptx_bindings_options *options,
                                      ptx_writer writer);

PTX_END_DECLS
#endif
