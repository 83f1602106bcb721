/* A launch against a kernel's signature, and against a device. */
#include "jit/jit.h"
#include "support/misuse.h"

#include <inttypes.h>

/* What every GPU that CUDA 11 drives has in common. */
enum {
    MAX_BLOCK_Z = 64,
    MAX_GRID_YZ = 65535
};

#define SHAPE "%" PRIu32 " x %" PRIu32 " x %" PRIu32
#define XYZ(extent) (extent).x, (extent).y, (extent).z
#define refuse_shape(report, ...)                                                                  \
    ptxi_error((report), PTXI_NOWHERE, PTXI_CODE_LAUNCH_SHAPE, __VA_ARGS__)
#define refuse_arguments(report, ...)                                                              \
    ptxi_error((report), PTXI_NOWHERE, PTXI_CODE_LAUNCH_ARGUMENTS, __VA_ARGS__)

static ptx_dim3 completed(ptx_dim3 extent) {
    return (ptx_dim3){extent.x, extent.y ? extent.y : 1, extent.z ? extent.z : 1};
}

bool ptxi_take_config(ptx_launch_config *ours, const ptx_launch_config *theirs,
                      ptx_diagnostics *list) {
    if (!theirs || !PTXI_TAKE_OPTIONS(list, ptx_launch_config, ours, theirs))
        return false;
    ours->grid = completed(ours->grid);
    ours->block = completed(ours->block);
    ours->cluster = completed(ours->cluster);
    return true;
}

uint64_t ptxi_volume(ptx_dim3 extent) {
    uint64_t volume = 0;
    return __builtin_mul_overflow((uint64_t)extent.x * extent.y, extent.z, &volume) ? UINT64_MAX
                                                                                    : volume;
}

static bool differ(ptx_dim3 a, ptx_dim3 b) {
    return a.x != b.x || a.y != b.y || a.z != b.z;
}

static void check_argument(ptxi_report *report, const ptx_signature *kernel, size_t index,
                           ptx_argument argument) {
    const ptx_parameter *parameter = kernel->parameters[index];
    if (!argument.value) {
        refuse_arguments(report, "argument %zu of %s, %s, has no value", index + 1, kernel->name,
                         parameter->name);
        ptxi_help(report, "an argument points to its value, even where that is a null pointer");
        return;
    }
    if (!parameter->bytes || argument.bytes == parameter->bytes)
        return;
    refuse_arguments(
        report, "argument %zu of %s has %zu bytes, but %s is .%s%s, of %" PRIu64 " bytes",
        index + 1, kernel->name, argument.bytes, parameter->name,
        ptx_modifier_name(parameter->type), parameter->is_array ? "[]" : "", parameter->bytes);
    if (kernel->address_size != 64 && parameter->bytes == 4 && argument.bytes == 8)
        ptxi_help(report, "the module is not .address_size 64, so a pointer may have 4 bytes");
}

static void check_block(ptxi_report *report, const ptx_signature *kernel, ptx_dim3 block) {
    uint64_t threads = ptxi_volume(block);
    if (kernel->required_block.x && differ(block, kernel->required_block))
        refuse_shape(report, "the block is " SHAPE ", but .reqntid of %s demands " SHAPE,
                     XYZ(block), kernel->name, XYZ(kernel->required_block));
    else if (kernel->max_block.x && threads > ptxi_volume(kernel->max_block))
        refuse_shape(report,
                     "the block is " SHAPE ", but .maxntid of %s allows %" PRIu64 " threads",
                     XYZ(block), kernel->name, ptxi_volume(kernel->max_block));
    else if (!threads || threads > PTXI_MAX_THREADS || block.z > MAX_BLOCK_Z)
        refuse_shape(report,
                     "the block of %s is " SHAPE ", but it must have from 1 to %d threads, and a z "
                     "of at most %d",
                     kernel->name, XYZ(block), PTXI_MAX_THREADS, MAX_BLOCK_Z);
}

static void check_grid(ptxi_report *report, const ptx_signature *kernel, ptx_dim3 grid) {
    if (!grid.x || grid.x > INT32_MAX || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ)
        refuse_shape(report,
                     "the grid of %s is " SHAPE ", but x must be from 1 to %d, and y and z at "
                     "most %d",
                     kernel->name, XYZ(grid), INT32_MAX, MAX_GRID_YZ);
}

ptx_dim3 ptxi_cluster_of(const ptx_signature *kernel, const ptx_launch_config *config) {
    return config->cluster.x ? config->cluster : completed(kernel->required_cluster);
}

static void check_cluster(ptxi_report *report, const ptx_signature *kernel,
                          const ptx_launch_config *config) {
    ptx_dim3 cluster = ptxi_cluster_of(kernel, config);
    ptx_dim3 grid = config->grid;
    if (!cluster.x) {
        if (kernel->needs_cluster)
            refuse_shape(report, "%s is .explicitcluster, but the launch gives no cluster",
                         kernel->name);
    } else if (kernel->required_cluster.x && differ(cluster, completed(kernel->required_cluster))) {
        refuse_shape(report,
                     "the cluster is " SHAPE ", but .reqnctapercluster of %s demands " SHAPE,
                     XYZ(cluster), kernel->name, XYZ(kernel->required_cluster));
    } else if (kernel->max_cluster_blocks && ptxi_volume(cluster) > kernel->max_cluster_blocks) {
        refuse_shape(
            report, "the cluster is " SHAPE ", but .maxclusterrank of %s allows %" PRIu32 " blocks",
            XYZ(cluster), kernel->name, kernel->max_cluster_blocks);
    } else if (ptxi_volume(cluster) > PTXI_MAX_CLUSTER_BLOCKS) {
        refuse_shape(report,
                     "the cluster of %s is " SHAPE ", but no GPU has more than %d blocks in one",
                     kernel->name, XYZ(cluster), PTXI_MAX_CLUSTER_BLOCKS);
    } else if (kernel->blocks_are_clusters && (uint64_t)grid.x * cluster.x > INT32_MAX) {
        refuse_shape(report, "the grid of %s has %" PRIu32 " clusters, which is too many blocks",
                     kernel->name, grid.x);
    } else if (!kernel->blocks_are_clusters &&
               (grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z)) {
        refuse_shape(report,
                     "the grid of %s is " SHAPE ", which clusters of " SHAPE " do not divide",
                     kernel->name, XYZ(grid), XYZ(cluster));
    }
}

void ptxi_check_shape(ptxi_report *report, const ptx_signature *kernel,
                      const ptx_launch_config *config) {
    check_block(report, kernel, config->block);
    check_grid(report, kernel, config->grid);
    check_cluster(report, kernel, config);
}

void ptxi_check_launch(ptxi_report *report, const ptx_signature *kernel,
                       const ptx_launch_config *config, const ptx_argument *arguments,
                       size_t count) {
    if (count != kernel->parameter_count)
        refuse_arguments(report, "%s takes %zu argument%s, but the launch gives %zu", kernel->name,
                         kernel->parameter_count, kernel->parameter_count == 1 ? "" : "s", count);
    for (size_t i = 0; count == kernel->parameter_count && i < count; i++)
        check_argument(report, kernel, i, arguments[i]);
    ptxi_check_shape(report, kernel, config);
}

ptx_status ptx_check_launch(const ptx_signature *kernel, const ptx_launch_config *config,
                            const ptx_argument *arguments, size_t count,
                            ptx_diagnostics *diagnostics) {
    ptx_launch_config chosen;
    if (!kernel || kernel->kind != PTX_FUNCTION_ENTRY ||
        !ptxi_take_config(&chosen, config, diagnostics) || (count && !arguments))
        return PTX_ERROR_ARGUMENT;
    ptxi_report report = {.list = diagnostics};
    ptxi_check_launch(&report, kernel, &chosen, arguments, count);
    return ptxi_outcome(&report, report.error_count ? PTX_ERROR_ARGUMENT : PTX_OK);
}

static void check_resources(const ptxi_launch_request *request, ptxi_report *report) {
    const ptx_kernel *kernel = request->kernel;
    const ptx_device_info *info = &request->program->device->info;
    uint64_t shared_bytes = ptxi_shared_bytes_of(request);
    if (ptxi_volume(request->config.block) > kernel->max_threads) {
        refuse_shape(report,
                     "the block has %" PRIu64 " threads, but at %" PRIu32
                     " registers each, %s can have only %" PRIu32,
                     ptxi_volume(request->config.block), kernel->registers, kernel->signature->name,
                     kernel->max_threads);
        ptxi_help(report, "launch smaller blocks, or declare this size with .maxntid");
    }
    if (shared_bytes > PTXI_DEFAULT_SHARED_BYTES && shared_bytes > info->max_shared_bytes)
        refuse_shape(report,
                     "%s would have %" PRIu64
                     " bytes of shared memory, but %s allows a block %" PRIu32,
                     kernel->signature->name, shared_bytes, info->name, info->max_shared_bytes);
    if (request->config.cluster.x && info->capability < 90)
        refuse_shape(report, "clusters need sm_90, but %s is sm_%u", info->name, info->capability);
}

static ptx_status check_residence(const ptxi_launch_request *request, ptxi_report *report) {
    const ptx_device *device = request->program->device;
    uint32_t each = 0;
    ptx_status status = device->backend->occupancy(request, report, &each);
    uint64_t most = (uint64_t)each * device->info.multiprocessors;
    if (status != PTX_OK || ptxi_volume(request->config.grid) <= most)
        return status;
    refuse_shape(report,
                 "the cooperative grid is " SHAPE ", but %s holds only %" PRIu64
                 " blocks of %s at once",
                 XYZ(request->config.grid), device->name, most, request->kernel->signature->name);
    return PTX_ERROR_ARGUMENT;
}

ptx_status ptxi_check_on_device(const ptxi_launch_request *request, ptxi_report *report) {
    if (!report->error_count)
        check_resources(request, report);
    if (report->error_count)
        return PTX_ERROR_ARGUMENT;
    return request->config.cooperative ? check_residence(request, report) : PTX_OK;
}
