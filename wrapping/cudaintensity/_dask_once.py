"""A value that a lazy Dask array computes when it is first needed, and keeps for all its later computations.

Dask keeps nothing from one ``compute`` to the next. If the passes of a threshold were in the result's graph, every
slice would repeat them. So they are hidden from Dask, and a task starts them only if their result is not yet known.
"""

import json
import multiprocessing
import os
import shutil
import sys
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import dask
import dask.array as da

from ._dask_chunks import PLANS_QUERIES, PerItem, boxed, objects

Compute = Callable[[Any], Any]
#: Finds the value, computing Dask arrays with the function that it is given. JSON must be able to hold the value.
Work = Callable[[Compute], Any]


def once(work: Work, *inputs: Any) -> Any:
    """A Dask array with no dimensions. Its one chunk is a function that returns the value of ``work``.

    ``inputs`` are the arrays that ``work`` reads.
    """
    # The sum of one object is that object. As a reduction, it stops Dask from fusing the task into each of its users.
    step = da.zeros(1).map_blocks(_Original(work), meta=objects(1)).sum(dtype=object)
    distributed = sys.modules.get("distributed")
    futures = distributed.futures_of(inputs) if distributed and not PLANS_QUERIES else []
    return _holding(futures, step) if futures else step


def _holding(futures: list[Any], step: Any) -> Any:
    """The same step, with an idle task after it on each persisted chunk.

    A cluster frees a chunk that the caller has dropped unless a task needs it, and it cannot see the hidden passes.
    """
    name, (key,) = f"hold-{uuid.uuid4().hex}", step.__dask_keys__()
    idle = {f"{name}-{number}": (_first, None, key, future) for number, future in enumerate(futures)}
    graph = {**step.__dask_graph__(), **idle, (name,): (_first, key, list(idle))}
    return da.Array(graph, name, (), meta=objects(0))


def _first(value: Any, *_: Any) -> Any:
    return value


def _compute_here(step: Any) -> Any:
    """Computes within a task. That takes threads of its own, since the scheduler's may all be waiting for this one."""
    in_callers_thread = threading.current_thread() is threading.main_thread() and not multiprocessing.parent_process()
    if in_callers_thread or dask.config.get("scheduler", None) in ("sync", "synchronous", "single-threaded"):
        return step.compute(scheduler="synchronous")
    with ThreadPoolExecutor(dask.config.get("num_workers", None) or os.cpu_count()) as pool:
        return step.compute(scheduler="threads", pool=pool)


class _Original:
    """The task in the caller's process, which keeps the value for as long as a graph refers to it.

    The value is found by the first task that uses it. The others wait in their threads, so none reads chunks ahead.
    """

    def __init__(self, work: Work) -> None:
        self._work = work
        self._token = uuid.uuid4().hex  # Not a hash of the graph: the file behind a graph may have changed.
        self._lock = threading.Lock()
        self._attempt: Future[Any] | None = None
        self._file: Path | None = None

    def __dask_tokenize__(self) -> str:
        return self._token

    def __call__(self, _: Any) -> PerItem:
        return boxed([self._value], [1])

    def _value(self) -> Any:
        with self._lock:
            first = self._attempt is None
            attempt = self._attempt = self._attempt or Future()
        if first:
            try:
                attempt.set_result(_through_file(self._file, self._work))
            except BaseException as error:
                self._attempt = None  # Those who wait share the error, but a later computation tries again.
                attempt.set_exception(error)
        return attempt.result()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the value if it is known, and otherwise the means to find and share it."""
        attempt = self._attempt
        if attempt and attempt.done() and not attempt.exception():
            return partial, (_known, attempt.result())
        with self._lock, suppress(OSError):
            if self._file is None:
                self._file = Path(tempfile.mkdtemp(prefix="cudaintensity-"), "value.json")
                weakref.finalize(self, shutil.rmtree, self._file.parent, ignore_errors=True)
        return partial, (_in_another_process, self._work, self._token, self._file)


def _known(value: Any, _: Any = None) -> PerItem:
    return boxed([lambda: value], [1])


def _in_another_process(work: Work, token: str, file: Path | None, _: Any) -> PerItem:
    """The task once it has been pickled. It does not outlive its computation, so it leaves the value elsewhere."""
    return _known(_through_scheduler(token, work) if _on_a_worker() else _through_file(file, work))


def _through_file(file: Path | None, work: Work) -> Any:
    """Local processes share the value in a file, which is removed with the original. Without it, they work anew."""
    if file:
        with suppress(OSError, ValueError):  # Half a list is not valid JSON, so an unfinished file counts as none.
            return json.loads(file.read_text())
    value = work(_compute_here)
    if file:
        with suppress(OSError):
            file.write_text(json.dumps(value))
    return value


def _on_a_worker() -> bool:
    with suppress(KeyError, ValueError):
        return sys.modules["distributed"].get_worker() is not None
    return False


def _through_scheduler(token: str, work: Work) -> Any:
    """A cluster's workers share the value on its scheduler. The task gives up its thread while the cluster works."""
    with sys.modules["distributed"].worker_client() as client:
        if kept := client.run_on_scheduler(_keep, token):
            return json.loads(kept[0])
        value = work(lambda step: client.compute(step).result())
        client.run_on_scheduler(_keep, token, json.dumps(value))
        return value


@lru_cache(maxsize=1024)
def _slot(token: str) -> list[str]:
    """The scheduler cannot tell when a result is dropped, so it keeps the values that were used last."""
    return []


def _keep(token: str, value: str | None = None) -> list[str]:
    """Runs on the scheduler. Stores the value if there is one, and returns a list of none or one."""
    slot = _slot(token)
    if value is not None:
        slot[:] = [value]
    return slot
