/* Launches: the driver's own rules, the arguments, and what becomes of a kernel's faults. */
#include "driver.h"

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes);

ptx_launch_config shape_of(CUfunction function, const CUlaunchConfig *config) {
    const int *required = &function->attributes[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH];
    ptx_launch_config shape = {sizeof shape,
                               {config->gridDimX, config->gridDimY, config->gridDimZ},
                               {config->blockDimX, config->blockDimY, config->blockDimZ},
                               {(uint32_t)required[0], required[1] ? (uint32_t)required[1] : 1,
                                required[2] ? (uint32_t)required[2] : 1},
                               .dynamic_shared_bytes = config->sharedMemBytes};
    for (const CUlaunchAttribute *each = config->attrs;
         each && each < config->attrs + config->numAttrs; each++)
        if (each->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            shape.cooperative = each->value.cooperative;
        else if (each->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            shape.cluster = (ptx_dim3){each->value.clusterDim.x, each->value.clusterDim.y,
                                       each->value.clusterDim.z};
    if (volume_of(shape.cluster) == 1 && ptx_device_describe(the_device)->capability < 90)
        shape.cluster.x = 0;
    return shape;
}

/* What the driver adds to libptx's own checks. */
static CUresult check_shape(CUfunction function, const ptx_launch_config *shape) {
    const char *name = function->kernel->signature->name;
    int most_shared = function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES];
    int resident = 0;
    if (!volume_of(shape->grid) || !volume_of(shape->block))
        return explain(CUDA_ERROR_INVALID_VALUE,
                       "the launch of %s has a grid or a block with an extent of 0", name);
    if (shape->dynamic_shared_bytes > (unsigned)most_shared)
        return explain(CUDA_ERROR_INVALID_VALUE,
                       "%s is launched with %u bytes of dynamic shared memory, but its "
                       "MAX_DYNAMIC_SHARED_SIZE_BYTES is %d",
                       name, shape->dynamic_shared_bytes, most_shared);
    if (volume_of(shape->cluster) > PORTABLE_CLUSTER_BLOCKS &&
        !function->attributes[CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED])
        return explain(
            CUDA_ERROR_INVALID_CLUSTER_SIZE,
            "%s has clusters of over %d blocks, without NON_PORTABLE_CLUSTER_SIZE_ALLOWED", name,
            PORTABLE_CLUSTER_BLOCKS);
    if (!shape->cooperative || volume_of(shape->block) > MAX_THREADS)
        return CUDA_SUCCESS;
    TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &resident, function, (int)volume_of(shape->block), shape->dynamic_shared_bytes));
    return volume_of(shape->grid) >
                   (uint64_t)resident * ptx_device_describe(the_device)->multiprocessors
               ? CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE
               : CUDA_SUCCESS;
}

/* Copies the arguments from a pointer to each, or else from their packed bytes. */
static CUresult keep_values(command *work, void *const *values, const char *packed) {
    const ptx_signature *signature = work->launch.function->kernel->signature;
    size_t count = signature->parameter_count;
    void **kept = work->launch.values =
        malloc(count * sizeof *kept + signature->parameter_bytes + 1);
    if (!kept)
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const ptx_parameter *parameter = signature->parameters[i];
        const void *value = values ? values[i] : packed + parameter->offset;
        kept[i] = (char *)(kept + count) + parameter->offset;
        REQUIRE(value);
        memcpy(kept[i], value, parameter->bytes);
    }
    return CUDA_SUCCESS;
}

static CUresult find_packed(const ptx_signature *signature, void **extra, const char **packed) {
    const size_t *size = NULL;
    for (; extra && *extra; extra += 2)
        if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            *packed = extra[1];
        else if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
            size = extra[1];
        else
            return CUDA_ERROR_INVALID_VALUE;
    if (!*packed || !size || *size < signature->parameter_bytes)
        return explain(CUDA_ERROR_INVALID_VALUE,
                       "%s has %llu bytes of parameters, but the launch gives %zu", signature->name,
                       (unsigned long long)signature->parameter_bytes, *packed && size ? *size : 0);
    return CUDA_SUCCESS;
}

CUresult make_launch(command *work, CUfunction function, const CUlaunchConfig *config,
                     void **values, void **extra) {
    const char *packed = NULL;
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    REQUIRE(config && !(values && extra));
    *work = (command){CU_GRAPH_NODE_TYPE_KERNEL,
                      .launch = {function, .config = shape_of(function, config)}};
    TRY(check_shape(function, &work->launch.config));
    if (!values && function->kernel->signature->parameter_count)
        TRY(find_packed(function->kernel->signature, extra, &packed));
    CUresult result = keep_values(work, values, packed);
    if (result != CUDA_SUCCESS)
        free_command(work);
    return result;
}

CUresult copy_command(command *to, const command *from) {
    *to = *from;
    if (from->type != CU_GRAPH_NODE_TYPE_KERNEL)
        return CUDA_SUCCESS;
    to->launch.values = NULL;
    REQUIRE_HANDLE(FUNCTION_HANDLE, from->launch.function);
    return keep_values(to, from->launch.values, NULL);
}

void free_command(command *work) {
    if (work->type == CU_GRAPH_NODE_TYPE_KERNEL)
        free(work->launch.values);
}

/* A kernel that does not end gets what a GPU's watchdog gives. */
static CUresult result_of_fault(const ptx_diagnostic *fault) {
    static const struct {
        const char *code;
        CUresult result;
    } results[] = {{"out-of-bounds", CUDA_ERROR_ILLEGAL_ADDRESS},
                   {"misaligned-access", CUDA_ERROR_MISALIGNED_ADDRESS},
                   {"address-space", CUDA_ERROR_INVALID_ADDRESS_SPACE},
                   {"stack-overflow", CUDA_ERROR_HARDWARE_STACK_ERROR},
                   {"bad-call", CUDA_ERROR_INVALID_PC},
                   {"bad-descriptor", CUDA_ERROR_ILLEGAL_INSTRUCTION},
                   {"unsupported", CUDA_ERROR_NOT_SUPPORTED},
                   {"deadlock", CUDA_ERROR_LAUNCH_TIMEOUT},
                   {"divergent-barrier", CUDA_ERROR_LAUNCH_TIMEOUT},
                   {"member-mask", CUDA_ERROR_LAUNCH_TIMEOUT},
                   {"instruction-limit", CUDA_ERROR_LAUNCH_TIMEOUT}};
    for (size_t i = 0; fault && i < COUNT(results); i++)
        if (strcmp(fault->code, results[i].code) == 0)
            return results[i].result;
    return fault && strstr(fault->message, "the assertion") ? CUDA_ERROR_ASSERT
                                                            : CUDA_ERROR_LAUNCH_FAILED;
}

/* A kernel that is launched again with the same findings does not print them again. */
static void publish(CUfunction function, const ptx_diagnostics *list) {
    uint64_t hash = 0;
    for (size_t i = 0; i < ptx_diagnostics_count(list); i++)
        hash = hash * 1000003 + (uintptr_t)ptx_diagnostics_at(list, i)->code +
               ptx_diagnostics_at(list, i)->location.offset;
    if (!hash)
        return;
    if (hash != function->shown_findings)
        show_diagnostics(list);
    function->shown_findings = hash;
    report_findings(function->module->name, list);
}

CUresult run_launch(const command *work) {
    CUfunction function = work->launch.function;
    REQUIRE_HANDLE(FUNCTION_HANDLE, function);
    ptx_diagnostics *list = new_list();
    ptx_status status =
        !list ? PTX_ERROR_MEMORY
              : ptx_launch_unchecked(function->module->program, function->kernel->signature->name,
                                     &work->launch.config, work->launch.values, list);
    if (status == PTX_ERROR_ARGUMENT || status == PTX_ERROR_MEMORY)
        return conclude(status, list);
    publish(function, list);
    if (status == PTX_ERROR_DRIVER)
        current_context()->fault =
            result_of_fault(ptx_diagnostics_at(list, ptx_diagnostics_count(list) - 1));
    ptx_diagnostics_free(list);
    return (CUresult)current_context()->fault;
}

ENTRY cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **values,
                       void **extra) {
    command work;
    TRY(in_context());
    TRY(make_launch(&work, function, config, values, extra));
    return submit(config->hStream, work);
}

ENTRY cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                     unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                     CUstream stream, void **values, void **extra) {
    CUlaunchConfig config = {grid_x,  grid_y,       grid_z, block_x, block_y,
                             block_z, shared_bytes, stream, NULL,    0};
    return cuLaunchKernelEx(&config, function, values, extra);
}

ENTRY cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                unsigned grid_z, unsigned block_x, unsigned block_y,
                                unsigned block_z, unsigned shared_bytes, CUstream stream,
                                void **values) {
    CUlaunchAttribute together = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    CUlaunchConfig config = {grid_x,  grid_y,       grid_z, block_x,   block_y,
                             block_z, shared_bytes, stream, &together, 1};
    return cuLaunchKernelEx(&config, function, values, NULL);
}
