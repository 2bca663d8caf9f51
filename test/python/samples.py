import numpy as np

INTEGERS = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]
TYPES = [*INTEGERS, "float32", "float64"]


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def scan(dtype="float32", shape=(9, 30, 41), seed=0):
    """Two noisy tissues, from 1 to 127."""
    random = np.random.default_rng(seed)
    return np.clip(random.normal(np.where(random.random(shape) < 0.4, 90, 30), 12), 1, 127).astype(dtype)


def results(functions, array, to_numpy=np.asarray, **options):
    """What every array function gives, in a form that compares with ==."""
    counts, edges = functions.histogram(array, 17, **options)
    found = {
        "threshold": functions.threshold(array, **options),
        "segment": to_numpy(functions.segment(array, "yen", **options)).tolist(),
        "counts": to_numpy(counts).tolist(),
        "edges": to_numpy(edges).tolist(),
    }
    if "range" not in options:
        found["statistics"] = repr(functions.statistics(array, **options))  # NaN equals nothing.
        found["percentiles"] = to_numpy(functions.percentile(array, [1, 50, 99.5], **options)).tolist()
    if not options:
        found.update(minmax=functions.minmax(array), log=np.ascontiguousarray(to_numpy(functions.log(array))).tobytes())
    return found
