# [dask]
import dask.array as da

import cudaintensity

volume = da.random.default_rng(0).gamma(2, 100, (64, 256, 256), chunks=(8, 256, 256))  # Or da.from_zarr(path).
bright = cudaintensity.segment(volume)  # Lazy, with one threshold for the whole volume.
fraction = bright.mean().compute()  # Or bright.to_zarr(path).
# [dask]

assert fraction == cudaintensity.segment(volume.compute()).mean()
