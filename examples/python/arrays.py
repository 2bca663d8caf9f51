# [functions]
import numpy as np

import cudaintensity

volume = np.random.default_rng(0).gamma(2, 100, (16, 256, 256)).astype("float32")  # Or a CuPy array, or a tensor.

value = cudaintensity.threshold(volume)  # Otsu's, as a float.
bright = cudaintensity.segment(volume, "triangle", mask=volume < 900)
each_slice = cudaintensity.threshold(volume, axis=(1, 2))
counts, edges = cudaintensity.histogram(cudaintensity.log(volume), bins=64)
least, greatest = cudaintensity.minmax(volume)
low, high = cudaintensity.percentile(volume, [1, 99])
mean = cudaintensity.statistics(volume, mask=bright).mean
# [functions]

assert least < value < greatest
assert 0 < bright.mean() < 1
assert each_slice.shape == (16,)
assert counts.sum() == volume.size
