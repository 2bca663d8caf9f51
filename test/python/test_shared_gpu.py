"""Other libraries use the GPU too. What spoils a process's CUDA runs in a process of its own."""

import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from samples import OnlyDlpack, results, scan

import cudaintensity as ci

SPIN = 'extern "C" __global__ void spin(volatile int* go, const float* a, float* b) { while (!*go); b[0] = a[0]; }'


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


def run(program):
    preamble = "import cupy, numpy as np, cudaintensity as ci\na = np.arange(1 << 25, dtype='float32') % 999\n"
    done = subprocess.run(
        [sys.executable, "-c", preamble + textwrap.dedent(program)],
        env={**os.environ, "ITK_CUDA_EXECUTION": "auto"},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("before", ["", "ci.why_no_gpu()"])
def test_auto_uses_the_host_while_the_gpu_is_full(cupy, before):
    run(f"""
        expected = ci.threshold(a[:999 * 99], bins=9)
        a = a[:999 * 33000].repeat(2)
        {before}
        held = []
        for size in (1 << 30, 1 << 25, 1 << 20):
            try:
                while True:
                    held.append(cupy.cuda.runtime.malloc(size))
            except cupy.cuda.runtime.CUDARuntimeError:
                pass
        assert ci.threshold(a, bins=9) == expected and ci.transfer_counters()["uploads"] == 0
        assert "Free some" in ci.why_no_gpu(), ci.why_no_gpu()
        for pointer in held:
            cupy.cuda.runtime.free(pointer)
        assert ci.threshold(a, bins=9) == expected and ci.transfer_counters()["uploads"] == 1
    """)


@pytest.mark.parametrize("before", ["", "ci.threshold(a)"])
def test_auto_uses_the_host_after_another_librarys_fault(cupy, before):
    run(f"""
        {before}
        cupy.RawKernel('extern "C" __global__ void bad() {{ *(volatile int*)8 = 1; }}', "bad")((1,), (1,), ())
        try:
            cupy.cuda.runtime.deviceSynchronize()
        except cupy.cuda.runtime.CUDARuntimeError:
            pass
        assert np.array_equal(ci.segment(a), a > ci.threshold(a))
        assert "earlier fault" in ci.why_no_gpu(), ci.why_no_gpu()
    """)


def test_freeing_a_result_neither_waits_for_its_reader_nor_spoils_what_it_reads(cupy):
    # If freeing waited for the kernel, which waits for this test, the process would never end.
    run(f"""
        class Plain:
            def __init__(self, array):
                self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__
        ones, twos, seen = cupy.ones(99, "float32"), cupy.full(99, 2, "float32"), cupy.full(1, 9, "float32")
        go = np.frombuffer(cupy.cuda.alloc_pinned_memory(4), "int32", 1)
        go[0] = 0
        result = ci.log(Plain(ones))
        with cupy.cuda.Stream(non_blocking=True) as stream:
            cupy.RawKernel({SPIN!r}, "spin")((1,), (1,), (go.ctypes.data, cupy.asarray(result), seen))
        del result
        other = ci.log(Plain(twos))
        assert not stream.done
        go[0] = 1
        stream.synchronize()
        assert seen.get()[0] == 0
    """)


@pytest.mark.parametrize("size", [99, 3 << 27])
def test_freeing_a_result_leaves_a_graph_capture_valid(cupy, size):
    result, counter = ci.log(OnlyDlpack(cupy.ones(size, "float32"))), cupy.zeros(1)
    counter += 1
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
        counter += 1
        del result
        ci.release_gpu_memory()
        stream.end_capture().launch(stream)
        stream.synchronize()
    assert counter.get() == 2


@pytest.mark.parametrize("size", [99, 3 << 27])
def test_freeing_a_result_does_not_deadlock_with_a_host_callback(cupy, size):
    run(f"""
        import threading
        result, freed = ci.DeviceArray([{size}], "float32", 0), threading.Event()
        stream = cupy.cuda.Stream(non_blocking=True)
        stream.launch_host_func(lambda _: freed.wait(), None)
        del result
        freed.set()
        stream.synchronize()
    """)


@pytest.fixture
def slow(cupy):
    """A kernel that takes its time to add 7 to a pixel."""
    body = "for (auto t = clock64(); clock64() - t < 3e8;); a[5] += 7;"
    return cupy.RawKernel(f'extern "C" __global__ void slow(float* a) {{ {body} }}', "slow")


def test_mapped_host_memory_is_read_after_its_stream(cupy, slow):
    pinned = np.frombuffer(cupy.cuda.alloc_pinned_memory(400), "float32", 100)
    pinned[:] = 0
    stream = cupy.cuda.Stream(non_blocking=True)
    interface = {**pinned.__array_interface__, "stream": stream.ptr}
    plain = type("Plain", (), {"__cuda_array_interface__": interface})()
    as_in_numba = pinned.view(type("Mapped", (np.ndarray,), {"__cuda_array_interface__": interface}))
    for array, greatest in ((plain, 7), (as_in_numba, 14)):
        slow((1,), (1,), (pinned.ctypes.data,), stream=stream)
        assert ci.minmax(array) == (0, greatest)


def test_numbas_mapped_and_managed_arrays_are_read_after_their_stream(cupy, slow):
    cuda = pytest.importorskip("numba.cuda")
    for make in (cuda.mapped_array, cuda.managed_array):
        stream = cupy.cuda.Stream(non_blocking=True)
        a = make(100, "float32", stream=cuda.external_stream(stream.ptr))
        a[:] = 0
        for view, greatest in ((a, 7), (a[1:], 14)):
            slow((1,), (1,), (a.ctypes.data,), stream=stream)
            assert ci.minmax(view) == (0, greatest)


def test_jax_does_not_wrap_large_counts_round(gpu, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    assert ci.histogram(jax.numpy.zeros((3, 2**30), "uint8"))[0][0] == 3 * 2**30


def test_arrays_on_a_gpu_that_only_their_library_can_use_keep_their_kind(cupy, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(ci._native, "why_not_open", lambda _: "the driver is too old")
    monkeypatch.setattr(ci._libraries, "_open_devices", {-1})
    monkeypatch.setenv("ITK_CUDA_EXECUTION", "host")
    ci.reset_transfer_counters()
    assert results(ci, cupy.asarray(scan()).T, cupy.ndarray.get) == results(ci, scan().T)
    assert results(ci, OnlyDlpack(cupy.asarray(scan()))) == results(ci, scan())
    mask = ci.segment(torch.from_numpy(scan()).cuda())
    assert mask.is_cuda
    assert np.array_equal(mask.cpu(), ci.segment(scan()))
    assert not any(ci.transfer_counters().values())
