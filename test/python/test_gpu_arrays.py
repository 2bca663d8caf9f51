"""Arrays that are already on the GPU."""

import numpy as np
import pytest
from samples import TYPES, OnlyDlpack, results, scan

import cudaintensity as ci


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def from_torch(tensor):
    return tensor.cpu().numpy()


class OnlyInterface:
    def __init__(self, array):
        self.array = array

    @property
    def __cuda_array_interface__(self):
        return self.array.__cuda_array_interface__


@pytest.mark.parametrize("dtype", [*TYPES, "bool", "float16"])
def test_cupy_views_give_numpys_results(cupy, dtype):
    a = scan(dtype)
    for view in (lambda x: x, lambda x: x.T, lambda x: x[1:, ::-1, 3::2], lambda x: x.ravel()[1:]):
        assert results(ci, view(cupy.asarray(a)), cupy.ndarray.get) == results(ci, view(a))


def test_contiguous_gpu_data_is_neither_copied_nor_downloaded(cupy):
    a = cupy.asarray(scan(shape=(256, 512, 256)))
    ci.release_gpu_memory()
    ci.reset_transfer_counters()
    ci.set_gpu_memory_limit(1 << 20)
    try:
        outputs = [ci.segment(a), ci.log(a.T), *ci.histogram(a), ci.threshold(a[:2], axis=(1, 2))]
    finally:
        ci.set_gpu_memory_limit(0)
    assert all(isinstance(output, cupy.ndarray) for output in outputs)
    assert not any(ci.transfer_counters().values())


def test_batches_classes_and_outliers_give_numpys_results(cupy):
    a, mask = scan(), scan(shape=(30, 1), seed=1) > 40
    a[0, :, 0] = 1e30
    for function, options in ((ci.threshold, {"classes": 3}), (ci.segment, {"classes": 3}), (ci.minmax, {})):
        found = function(cupy.asarray(a), mask=cupy.asarray(mask), axis=(1, 2), **options)
        assert np.array_equal(cupy.stack(found).get(), function(a, mask=mask, axis=(1, 2), **options))
    a[0, 1:, 0] = 5
    assert ci.threshold(cupy.asarray(a), return_outliers=True) == (ci.threshold(a), 1)


def test_a_mask_may_be_on_either_side(cupy):
    a, mask = scan(), scan("int32", seed=1) // 40
    expected = results(ci, a, mask=mask)
    assert results(ci, cupy.asarray(a), cupy.ndarray.get, mask=mask) == expected
    assert results(ci, a, mask=cupy.asarray(mask)) == expected


@pytest.mark.parametrize("wrap", [lambda a: a, OnlyInterface, OnlyDlpack])
def test_a_producer_that_is_still_running_is_awaited(cupy, wrap):
    slow = cupy.RawKernel(
        'extern "C" __global__ void slow(float* a) { for (auto t = clock64(); clock64() - t < 3e8;); a[5] = 7; }',
        "slow",
    )
    with cupy.cuda.Stream(non_blocking=True) as stream:
        a = cupy.zeros(100, "float32")
        slow((1,), (1,), (a,))
        assert not stream.done
        assert ci.minmax(wrap(a)) == (0, 7)


@pytest.mark.parametrize("wrap", [OnlyInterface, OnlyDlpack])
def test_other_arrays_get_results_that_any_library_can_take(cupy, wrap):
    a = scan().T
    assert results(ci, wrap(cupy.asarray(a))) == results(ci, a)
    mask = ci.segment(wrap(cupy.asarray(a)))
    assert isinstance(mask, ci.DeviceArray)
    assert np.array_equal(cupy.from_dlpack(mask).get(), ci.segment(a))
    assert np.array_equal(cupy.asarray(mask).get(), ci.segment(a))


def test_jax_arrays_come_back_as_jax_arrays(gpu, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    a = jax.numpy.asarray(scan())
    assert isinstance(ci.log(a), jax.Array)
    assert np.array_equal(ci.segment(a), ci.segment(scan()))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_every_kind_of_tensor_gives_the_results_of_a_clean_copy(torch, device, request):
    if device == "cuda":
        request.getfixturevalue("gpu")

    class Subclass(torch.Tensor):
        pass

    a = torch.from_numpy(scan()).to(device)
    views = [a.permute(2, 0, 1), a[:, ::2], a.half(), a.bfloat16(), a > 60, a.short(), a.as_subclass(Subclass)]
    for tensor in (*views, a.clone().requires_grad_() * 2, torch.nn.Parameter(a), (-a)._neg_view()):
        clean = tensor.detach().resolve_neg()
        clean = clean.float() if clean.is_floating_point() else clean
        assert results(ci, tensor, from_torch) == results(ci, from_torch(clean))
        assert ci.segment(tensor).device == a.device


def test_a_tensor_that_is_still_being_written_is_awaited(torch, gpu):
    with torch.cuda.stream(torch.cuda.Stream()):
        a = torch.zeros(100, device="cuda")
        torch.cuda._sleep(300_000_000)
        a += 7
        assert ci.minmax(a) == (7, 7)


def test_tensors_without_plain_memory_are_refused(torch):
    for tensor in (torch.eye(3).to_sparse(), torch.empty(3, device="meta"), torch.ones(3, dtype=torch.complex64)):
        with pytest.raises(TypeError, match=r"sparse|meta|complex"):
            ci.minmax(tensor)
