#include "sema/linkage.h"

static const ptx_symbol *first_of(const ptx_symbol *symbol) {
    return ptxi_is_global(symbol) && symbol->name->global ? symbol->name->global : symbol;
}

ptx_linkage ptxi_linkage_of_name(const ptx_symbol *symbol) {
    return ptxi_linkage_of(symbol->kind == PTX_SYMBOL_FUNCTION ? first_of(symbol)
                                                               : ptx_symbol_definition(symbol));
}

ptxi_strength ptxi_strength_of(const ptx_symbol *symbol) {
    const ptx_function *function = ptx_symbol_function(first_of(symbol));
    ptx_linkage linkage = ptxi_linkage_of_name(symbol);
    if (!ptxi_is_definition(ptx_symbol_definition(symbol)) && !(function && function->alias))
        return PTXI_DECLARED;
    return linkage == PTX_LINKAGE_WEAK     ? PTXI_WEAKLY_DEFINED
           : linkage == PTX_LINKAGE_COMMON ? PTXI_COMMONLY_DEFINED
                                           : PTXI_DEFINED;
}

static const char runtime_functions[][32] = {
    "__assertfail",
    "__profile",
    "cnpCtxSynchronize",
    "cnpDeviceGetAttribute",
    "cnpDeviceGetName",
    "cnpDeviceGetTotalMem",
    "cnpEventCreate",
    "cnpEventDestroy",
    "cnpEventRecord",
    "cnpFuncGetAttribute",
    "cnpGetCacheConfig",
    "cnpGetDevice",
    "cnpGetDeviceCount",
    "cnpGetLastError",
    "cnpGetLimit",
    "cnpGetParameterBuffer",
    "cnpGetParameterBufferV2",
    "cnpGetSharedMemConfig",
    "cnpLaunchDevice",
    "cnpLaunchDeviceV2",
    "cnpSetLastError",
    "cnpStreamCreate",
    "cnpStreamDestroy",
    "cnpStreamWaitEvent",
    "cudaGraphKernelNodeSetEnabled",
    "cudaGraphKernelNodeSetGridDim",
    "cudaGraphKernelNodeSetParam",
    "cudaGraphKernelNodeUpdatesApply",
    "cudaGraphLaunch",
    "cudaGraphSetConditional",
    "free",
    "malloc",
    "vfprintf",
    "vprintf",
};

bool ptxi_is_runtime_function(const char *name) {
    for (size_t i = 0; i < PTXI_COUNT(runtime_functions); i++)
        if (strcmp(name, runtime_functions[i]) == 0)
            return true;
    return strncmp(name, "__cuda_syscall", strlen("__cuda_syscall")) == 0;
}
