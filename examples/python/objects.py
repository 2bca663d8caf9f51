import numpy as np

import cudaintensity as ci

# Stands for a scan that was read: a noisy, hollow ball, and a small one beside it.
z, y, x = np.ogrid[:48, :64, :96]
head, speck = np.sqrt((z - 24) ** 2 + (y - 32) ** 2 + (x - 32) ** 2), (z - 9) ** 2 + (y - 9) ** 2 + (x - 80) ** 2 < 25
volume = 100 * (((head > 10) & (head < 20)) | speck) + np.random.default_rng(0).normal(0, 20, (48, 64, 96))

# [job]
volume = ci.to_device(volume)  # Each result now stays on the GPU, if there is one.
bright = ci.segment(ci.gaussian(volume, sigma=1.5))
mask = ci.label(ci.fill_holes(ci.closing(bright, radius=3)), largest=1)
table = ci.measure(mask, volume)
print(table["volume"], table["mean"])
# [job]

bright = np.asarray(bright)
assert np.asarray(mask)[head < 19].all()
assert not np.asarray(mask)[speck].any()
