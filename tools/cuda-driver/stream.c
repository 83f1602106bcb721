/* Streams and events. Nothing is ever left to wait for, so they matter only to a capture. */
#include "driver.h"

#include <time.h>

struct CUstream_st {
    handle handle;
    unsigned flags;
    CUgraph capture; /* It counts only while the graph is still being captured. */
    bool is_origin;
};

struct CUevent_st {
    handle handle;
    unsigned flags;
    bool is_recorded;
    struct timespec time;
    CUgraph capture;
};

/* The default streams have the handles 0, 1 and 2. */
static _Thread_local struct CUstream_st default_streams[3];

static CUresult resolve(CUstream *stream) {
    TRY(in_context());
    if ((uintptr_t)*stream < COUNT(default_streams))
        *stream = &default_streams[(uintptr_t)*stream];
    else
        REQUIRE_HANDLE(STREAM_HANDLE, *stream);
    return CUDA_SUCCESS;
}

CUresult find_capture(CUstream stream, CUgraph *graph) {
    TRY(resolve(&stream));
    *graph = stream->capture = is_being_captured(stream->capture) ? stream->capture : NULL;
    return CUDA_SUCCESS;
}

static CUresult run_command(const command *work) {
    switch (work->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        return run_launch(work);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
    case CU_GRAPH_NODE_TYPE_MEMSET:
        return run_copy(work);
    case CU_GRAPH_NODE_TYPE_HOST:
        work->host.fn(work->host.userData);
        return CUDA_SUCCESS;
    default:
        return CUDA_SUCCESS;
    }
}

CUresult submit(CUstream stream, command work) {
    CUgraph graph = NULL;
    CUresult result = find_capture(stream, &graph);
    if (graph)
        return append_node(graph, work);
    result = result == CUDA_SUCCESS ? run_command(&work) : result;
    free_command(&work);
    return result;
}

ENTRY cuStreamCreate(CUstream *stream, unsigned flags) {
    TRY(in_context());
    REQUIRE(stream && flags <= CU_STREAM_NON_BLOCKING);
    if (!(*stream = new_handle(STREAM_HANDLE, sizeof **stream, current_context(), 0)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*stream)->flags = flags;
    return CUDA_SUCCESS;
}

ENTRY cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    (void)priority;
    return cuStreamCreate(stream, flags);
}

ENTRY cuStreamDestroy_v2(CUstream stream) {
    REQUIRE_HANDLE(STREAM_HANDLE, stream);
    free_handle(stream);
    return CUDA_SUCCESS;
}

ENTRY cuStreamSynchronize(CUstream stream) {
    CUgraph graph = NULL;
    TRY(find_capture(stream, &graph));
    return graph ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

ENTRY cuStreamQuery(CUstream stream) {
    return cuStreamSynchronize(stream);
}

ENTRY cuStreamGetFlags(CUstream stream, unsigned *flags) {
    TRY(resolve(&stream));
    REQUIRE(flags);
    *flags = stream->flags;
    return CUDA_SUCCESS;
}

ENTRY cuStreamGetPriority(CUstream stream, int *priority) {
    REQUIRE(priority);
    *priority = 0;
    return resolve(&stream);
}

ENTRY cuStreamGetDevice(CUstream stream, CUdevice *device) {
    return cuStreamGetPriority(stream, device);
}

ENTRY cuStreamGetCtx(CUstream stream, CUcontext *context) {
    TRY(resolve(&stream));
    REQUIRE(context);
    *context = stream->handle.owner ? stream->handle.owner : current_context();
    return CUDA_SUCCESS;
}

ENTRY cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
    REQUIRE(function);
    return submit(stream, (command){CU_GRAPH_NODE_TYPE_HOST, .host = {function, data}});
}

ENTRY cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data, unsigned flags) {
    REQUIRE(callback && flags == 0);
    TRY(cuStreamSynchronize(stream));
    callback(stream, CUDA_SUCCESS, data);
    return CUDA_SUCCESS;
}

/* ---- Capture ---- */

ENTRY cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
    (void)mode;
    CUgraph graph = NULL;
    TRY(find_capture(stream, &graph));
    if (graph || (uintptr_t)stream < 2)
        return graph ? CUDA_ERROR_ILLEGAL_STATE : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    TRY(resolve(&stream));
    stream->is_origin = true;
    return new_graph(&stream->capture, true);
}

ENTRY cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    REQUIRE(graph);
    TRY(find_capture(stream, graph));
    TRY(resolve(&stream));
    if (!*graph || !stream->is_origin)
        return *graph ? CUDA_ERROR_STREAM_CAPTURE_UNMATCHED : CUDA_ERROR_ILLEGAL_STATE;
    end_capture(*graph);
    stream->is_origin = false;
    stream->capture = NULL;
    return CUDA_SUCCESS;
}

ENTRY cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    CUgraph graph = NULL;
    TRY(find_capture(stream, &graph));
    REQUIRE(status);
    *status = graph ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

/* ---- Events ---- */

ENTRY cuEventCreate(CUevent *event, unsigned flags) {
    TRY(in_context());
    REQUIRE(event);
    if (!(*event = new_handle(EVENT_HANDLE, sizeof **event, current_context(), 0)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*event)->flags = flags;
    return CUDA_SUCCESS;
}

ENTRY cuEventDestroy_v2(CUevent event) {
    REQUIRE_HANDLE(EVENT_HANDLE, event);
    free_handle(event);
    return CUDA_SUCCESS;
}

ENTRY cuEventRecord(CUevent event, CUstream stream) {
    REQUIRE_HANDLE(EVENT_HANDLE, event);
    TRY(find_capture(stream, &event->capture));
    event->is_recorded = !event->capture;
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    return CUDA_SUCCESS;
}

ENTRY cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
    (void)flags;
    return cuEventRecord(event, stream);
}

/* A stream that waits for a captured event joins the capture. */
ENTRY cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    (void)flags;
    REQUIRE_HANDLE(EVENT_HANDLE, event);
    TRY(resolve(&stream));
    if (is_being_captured(event->capture))
        stream->capture = event->capture;
    return CUDA_SUCCESS;
}

ENTRY cuEventSynchronize(CUevent event) {
    REQUIRE_HANDLE(EVENT_HANDLE, event);
    return (CUresult)event->handle.owner->fault;
}

ENTRY cuEventQuery(CUevent event) {
    return cuEventSynchronize(event);
}

static bool has_time(CUevent event) {
    return FIND(EVENT_HANDLE, event) && event->is_recorded &&
           !(event->flags & CU_EVENT_DISABLE_TIMING);
}

ENTRY cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end) {
    REQUIRE(milliseconds);
    if (!has_time(start) || !has_time(end))
        return CUDA_ERROR_INVALID_HANDLE;
    *milliseconds = (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return CUDA_SUCCESS;
}

ENTRY cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    return cuEventElapsedTime_v2(milliseconds, start, end);
}
