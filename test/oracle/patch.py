import numpy as np
from fixture import patterned, write
from skimage.feature import graycomatrix, graycoprops

# As the red-meat paper does it: masked pixels are level 0, whose row and column are then dropped.
y, x = np.mgrid[:26, :26]
levels = np.floor(128.5 + 20 * patterned(26 * 26, 7)).reshape(26, 26) * (np.hypot(x - 12.5, y - 12.5) < 12)
window = levels[3:23, 3:23].astype(np.uint8)
counts = graycomatrix(window, [1], np.arange(4) * np.pi / 4, symmetric=True).sum(3, keepdims=True)[1:, 1:]
shares = counts[:, :, 0, 0] / counts.sum()
homogeneity = (shares / (1 + abs(np.subtract(*np.indices(shares.shape))))).sum()
contrast, *others = (graycoprops(counts, name).item() for name in ("contrast", "homogeneity", "entropy", "energy", "correlation"))

write(__file__, ["scikit-image"], statistics=[contrast, homogeneity, *others])
