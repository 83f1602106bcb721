/* Likely bugs that ptxas lets through, advice, and a summary of each kernel. */
#ifndef PTX_LINT_H
#define PTX_LINT_H

#include <ptx/model.h>

PTX_BEGIN_DECLS

/* Turns the rule with a diagnostic code on or off. The code "all" stands for every rule. */
typedef struct ptx_lint_switch {
    const char *code;
    bool enabled;
} ptx_lint_switch;

/* Counts are of the reachable instructions in the kernel's own body. What is neither safe nor
 * divergent, or neither coalesced nor uncoalesced, is what the analysis cannot tell. Only the
 * library makes these, so members may be added at the end. */
typedef struct ptx_kernel_summary {
    const ptx_function *kernel;
    uint32_t barriers;
    uint32_t safe_barriers;
    uint32_t divergent_barriers;
    uint32_t global_accesses;
    uint32_t coalesced_accesses;
    uint32_t uncoalesced_accesses;
    uint32_t register_pressure; /* As ptx_flow_peak_pressure gives it. */
    uint64_t shared_bytes;      /* Static, as in ptx_signature. */
    bool uses_dynamic_shared;
    bool shared_is_unknown; /* As in ptx_signature. */
} ptx_kernel_summary;

typedef struct ptx_lint_options {
    size_t size;
    /* Applied in order. Without any, each rule is on but the chatty ones: no-bounds-check,
     * uncoalesced-access, block-size-missing, excessive-barriers and unused-symbol. */
    const ptx_lint_switch *switches;
    size_t switch_count;
    /* If set, it is called for each kernel with a body. The summary lasts for the call. */
    void (*on_kernel)(void *context, const ptx_kernel_summary *summary);
    void *context;
} ptx_lint_options;

/* Appends warnings and notes, in no set order, and gives PTX_OK however many there are. It does
 * not validate, and says little of invalid code. PTX_ERROR_NOT_FOUND if a switch names no rule. */
PTX_API ptx_status ptx_lint(const ptx_module *module, const ptx_lint_options *options,
                            ptx_diagnostics *diagnostics);

/* The code of each rule in turn, then NULL. Static. */
PTX_API const char *ptx_lint_rule_at(size_t index);

PTX_END_DECLS
#endif
