"""On a real GPU, with the arrays of whichever libraries are installed."""

import libptx
import numpy as np
import pytest


@pytest.fixture
def gpu():
    try:
        return libptx.Device.gpu()
    except libptx.NoDeviceError as error:
        pytest.skip(str(error))


def test_host_arrays_go_there_and_back(gpu, scale):
    data = np.arange(50, dtype=np.float32)
    gpu.load(scale).kernel().launch(2, 32, [data, 3, 50])
    assert list(data) == [3 * i for i in range(50)]


@pytest.mark.parametrize("name, where", [("torch", {"device": "cuda"}), ("cupy", {})])
def test_an_array_on_the_gpu_is_used_in_place(gpu, scale, name, where):
    library = pytest.importorskip(name)
    data = library.arange(50, dtype=library.float32, **where)
    gpu.load(scale).kernel().launch(2, 32, [data[10:], 3, 40])
    assert data.tolist() == [*range(10), *range(30, 150, 3)]
    with pytest.raises(ValueError, match="is on a GPU"):
        libptx.Device.cpu().load(scale).kernel().launch(2, 32, [data, 3, 50])


def test_a_launch_waits_for_the_stream_that_fills_its_array(gpu, scale):
    torch = pytest.importorskip("torch")
    kernel, data = gpu.load(scale).kernel(), torch.zeros(64, device="cuda")
    data.fill_(0)  # The first use of a kernel loads it, which waits for every stream.
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(500_000_000)
        data.fill_(2)
        kernel.launch(2, 32, [data, 3, 64])
    torch.cuda.synchronize()
    assert data.tolist() == [6] * 64


def test_a_tensor_map_is_encoded_by_the_driver(gpu, kernel):
    if int(gpu.arch.removeprefix("sm_")) < 90:
        pytest.skip("tensor copies need sm_90")
    body = """.shared .align 128 .b32 tile[4]; st.shared.v4.b32 [tile], {1, 2, 3, 4};
        fence.proxy.async; cvta.param.u64 %rd0, map;
        cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%rd0, {4, 1}], [tile];
        cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"""
    data = np.zeros((2, 8), np.uint32)
    store = gpu.load(kernel(".param .align 64 .b8 map[128]", body)).kernel()
    store.launch(1, 1, [libptx.TensorMap(data, (1, 4))])
    assert data.tolist() == [[0] * 8, [0, 0, 0, 0, 1, 2, 3, 4]]
