/* Copies and fills. Each is a command on rows of bytes. */
#include "driver.h"

#include <sys/mman.h>
#include <unistd.h>

static void *host_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): addresses are unified.
}

/* msync fails on a page that the process does not have, as at a device address that is now free. */
static bool is_host_memory(uint64_t address) {
    return msync(host_pointer(address - address % (uint64_t)sysconf(_SC_PAGESIZE)), 1, MS_ASYNC) ==
           0;
}

static CUresult locate(rows *side, CUmemorytype type, const void *host, CUdeviceptr device,
                       uint64_t offset) {
    if (type == CU_MEMORYTYPE_ARRAY)
        return explain(CUDA_ERROR_NOT_SUPPORTED, "the CPU device has no CUDA arrays");
    REQUIRE(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE ||
            type == CU_MEMORYTYPE_UNIFIED);
    side->address = (type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device) + offset;
    side->is_on_host = type == CU_MEMORYTYPE_HOST ||
                       (type == CU_MEMORYTYPE_UNIFIED &&
                        !ptx_cpu_find_memory(the_device, side->address, NULL, NULL) &&
                        is_host_memory(side->address));
    return side->address ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult make_copy(command *work, const CUDA_MEMCPY3D *c) {
    REQUIRE(c);
    *work = (command){CU_GRAPH_NODE_TYPE_MEMCPY,
                      .copy = {{.pitch = c->dstPitch, .slice_pitch = c->dstPitch * c->dstHeight},
                               {.pitch = c->srcPitch, .slice_pitch = c->srcPitch * c->srcHeight},
                               c->WidthInBytes,
                               c->WidthInBytes ? c->Height : 0,
                               .depth = c->Depth}};
    rows *to = &work->copy.to;
    rows *from = &work->copy.from;
    if (!c->WidthInBytes)
        return CUDA_SUCCESS;
    REQUIRE(c->Height < 2 || (to->pitch >= c->WidthInBytes && from->pitch >= c->WidthInBytes));
    TRY(locate(to, c->dstMemoryType, c->dstHost, c->dstDevice,
               c->dstZ * to->slice_pitch + c->dstY * to->pitch + c->dstXInBytes));
    return locate(from, c->srcMemoryType, c->srcHost, c->srcDevice,
                  c->srcZ * from->slice_pitch + c->srcY * from->pitch + c->srcXInBytes);
}

CUresult make_fill(command *work, const CUDA_MEMSET_NODE_PARAMS *fill) {
    REQUIRE(fill && (fill->elementSize == 1 || fill->elementSize == 2 || fill->elementSize == 4));
    REQUIRE(fill->dst % fill->elementSize == 0 && fill->width <= SIZE_MAX / 4);
    uint32_t largest = UINT32_MAX >> (32 - 8 * fill->elementSize);
    *work = (command){CU_GRAPH_NODE_TYPE_MEMSET,
                      .copy = {.to = {.address = fill->dst, .pitch = fill->pitch},
                               .width = fill->width * fill->elementSize,
                               .height = fill->height,
                               .depth = 1,
                               .pattern = UINT32_MAX / largest * (fill->value & largest)}};
    return CUDA_SUCCESS;
}

static ptx_status fill_row(uint64_t to, size_t size, uint32_t pattern, ptx_diagnostics *list) {
    uint32_t piece[4096];
    ptx_status status = PTX_OK;
    for (size_t i = 0; i < COUNT(piece) && 4 * i < size; i++)
        piece[i] = pattern;
    for (size_t at = 0; at < size && status == PTX_OK; at += sizeof piece)
        status = ptx_device_write(the_device, to + at, piece,
                                  size - at < sizeof piece ? size - at : sizeof piece, list);
    return status;
}

static ptx_status copy_row(const command *work, uint64_t to, uint64_t from, ptx_diagnostics *list) {
    size_t size = work->copy.width;
    if (work->type == CU_GRAPH_NODE_TYPE_MEMSET)
        return fill_row(to, size, work->copy.pattern, list);
    if (!work->copy.to.is_on_host)
        return work->copy.from.is_on_host
                   ? ptx_device_write(the_device, to, host_pointer(from), size, list)
                   : ptx_device_copy(the_device, to, from, size, list);
    if (!work->copy.from.is_on_host)
        return ptx_device_read(the_device, host_pointer(to), from, size, list);
    memmove(host_pointer(to), host_pointer(from), size);
    return PTX_OK;
}

CUresult run_copy(const command *work) {
    const rows *to = &work->copy.to;
    const rows *from = &work->copy.from;
    ptx_diagnostics *list = new_list();
    ptx_status status = PTX_OK;
    for (size_t z = 0; z < work->copy.depth && status == PTX_OK; z++)
        for (size_t y = 0; y < work->copy.height && status == PTX_OK; y++)
            status = copy_row(work, to->address + z * to->slice_pitch + y * to->pitch,
                              from->address + z * from->slice_pitch + y * from->pitch, list);
    return conclude(status, list);
}

ENTRY cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream) {
    command work;
    TRY(in_context());
    TRY(make_copy(&work, copy));
    return submit(stream, work);
}

ENTRY cuMemcpy3D_v2(const CUDA_MEMCPY3D *copy) {
    return cuMemcpy3DAsync_v2(copy, NULL);
}

ENTRY cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *c, CUstream stream) {
    REQUIRE(c);
    CUDA_MEMCPY3D copy = {.srcXInBytes = c->srcXInBytes,
                          .srcY = c->srcY,
                          .srcMemoryType = c->srcMemoryType,
                          .srcHost = c->srcHost,
                          .srcDevice = c->srcDevice,
                          .srcPitch = c->srcPitch,
                          .dstXInBytes = c->dstXInBytes,
                          .dstY = c->dstY,
                          .dstMemoryType = c->dstMemoryType,
                          .dstHost = c->dstHost,
                          .dstDevice = c->dstDevice,
                          .dstPitch = c->dstPitch,
                          .WidthInBytes = c->WidthInBytes,
                          .Height = c->Height,
                          .Depth = 1};
    return cuMemcpy3DAsync_v2(&copy, stream);
}

ENTRY cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy) {
    return cuMemcpy2DAsync_v2(copy, NULL);
}

ENTRY cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy) {
    return cuMemcpy2DAsync_v2(copy, NULL);
}

static CUresult copy_bytes(CUmemorytype to_type, uint64_t to, CUmemorytype from_type, uint64_t from,
                           size_t size, CUstream stream) {
    CUDA_MEMCPY2D copy = {.srcMemoryType = from_type,
                          .srcHost = host_pointer(from),
                          .srcDevice = from,
                          .dstMemoryType = to_type,
                          .dstHost = host_pointer(to),
                          .dstDevice = to,
                          .WidthInBytes = size,
                          .Height = 1};
    return cuMemcpy2DAsync_v2(&copy, stream);
}

/* Defines a copy and its asynchronous twin. */
#define COPIES(name, asynchronous, to_type, to_kind, from_type, from_kind)                         \
    ENTRY asynchronous(to_type to, from_type from, size_t size, CUstream stream) {                 \
        return copy_bytes(to_kind, (uintptr_t)to, from_kind, (uintptr_t)from, size, stream);       \
    }                                                                                              \
    ENTRY name(to_type to, from_type from, size_t size) {                                          \
        return asynchronous(to, from, size, NULL);                                                 \
    }

COPIES(cuMemcpy, cuMemcpyAsync, CUdeviceptr, CU_MEMORYTYPE_UNIFIED, CUdeviceptr,
       CU_MEMORYTYPE_UNIFIED)
COPIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, CUdeviceptr, CU_MEMORYTYPE_DEVICE, const void *,
       CU_MEMORYTYPE_HOST)
COPIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, void *, CU_MEMORYTYPE_HOST, CUdeviceptr,
       CU_MEMORYTYPE_DEVICE)
COPIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, CUdeviceptr, CU_MEMORYTYPE_DEVICE, CUdeviceptr,
       CU_MEMORYTYPE_DEVICE)

static CUresult fill_rows(CUDA_MEMSET_NODE_PARAMS fill, CUstream stream) {
    command work;
    TRY(in_context());
    TRY(make_fill(&work, &fill));
    return submit(stream, work);
}

/* Defines the four fills with elements of one size. */
#define FILLS(bits, type)                                                                          \
    ENTRY cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, type value, size_t width,         \
                                   size_t height, CUstream stream) {                               \
        return fill_rows((CUDA_MEMSET_NODE_PARAMS){to, pitch, value, sizeof value, width, height}, \
                         stream);                                                                  \
    }                                                                                              \
    ENTRY cuMemsetD2D##bits##_v2(CUdeviceptr to, size_t pitch, type value, size_t width,           \
                                 size_t height) {                                                  \
        return cuMemsetD2D##bits##Async(to, pitch, value, width, height, NULL);                    \
    }                                                                                              \
    ENTRY cuMemsetD##bits##Async(CUdeviceptr to, type value, size_t count, CUstream stream) {      \
        return cuMemsetD2D##bits##Async(to, 0, value, count, 1, stream);                           \
    }                                                                                              \
    ENTRY cuMemsetD##bits##_v2(CUdeviceptr to, type value, size_t count) {                         \
        return cuMemsetD2D##bits##Async(to, 0, value, count, 1, NULL);                             \
    }

FILLS(8, unsigned char)
FILLS(16, unsigned short)
FILLS(32, unsigned)
