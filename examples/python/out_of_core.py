# [dask]
import dask.array as da

import cudaintensity

volume = da.random.default_rng(0).gamma(2, 100, (64, 256, 256), chunks=(8, 256, 256))  # Or da.from_zarr(path).
bright = cudaintensity.segment(volume)  # Lazy, with one threshold for the whole volume.
fraction = bright.mean().compute()  # Or bright.to_zarr(path).
plane = bright[40].compute()  # The threshold is known by now, so this reads one chunk.
# [dask]

in_memory = cudaintensity.segment(volume.compute())
assert fraction == in_memory.mean()
assert (plane == in_memory[40]).all()
