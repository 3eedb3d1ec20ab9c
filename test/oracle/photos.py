import base64

import numpy as np
from fixture import random, write
from scipy import ndimage, stats
from skimage import color, feature, filters, measure, morphology

HEIGHT, WIDTH = 72, 85
ANGLES = {0: 0, 45: np.pi / 4, 90: np.pi / 2, 135: 3 * np.pi / 4}

# Red, so that hue lies on both sides of the wrap-around, with streaks, so that the angles differ.
streaks = ndimage.gaussian_filter(random.normal(size=(HEIGHT, WIDTH)), (1, 3)) * 150
streaks += 20 * np.sin(np.add.outer(np.arange(HEIGHT), np.arange(WIDTH)) / 2)
rgb = ([170, 70, 70] + streaks[..., None] + 12 * random.normal(size=(HEIGHT, WIDTH, 3))).clip(0, 255).astype(np.uint8)
grey = ((rgb.astype(int) @ [9798, 19235, 3735] + (1 << 14)) >> 15).astype(np.uint8)
y, x = np.mgrid[:HEIGHT, :WIDTH]


def features(mask):
    out = {}
    hsv = color.rgb2hsv(rgb)[mask]
    hsv[:, 0] -= hsv[:, 0].round()
    for space, pixels in [("rgb", rgb[mask].astype(float)), ("hsv", hsv), ("lab", color.rgb2lab(rgb)[mask])]:
        for channel, values in zip(space, pixels.T):
            moments = {"mean": values.mean(), "deviation": values.std(), "skewness": stats.skew(values), "kurtosis": stats.kurtosis(values)}
            out |= {f"{space}.{channel}.{name}": value for name, value in moments.items()}

    for distance in (1, 2, 3):
        for degrees, angle in ANGLES.items():
            reach = distance * (2**0.5 if degrees % 90 else 1)
            counts = feature.graycomatrix(np.where(mask, grey >> 3, 32).astype(np.uint8), [reach], [angle], 33, symmetric=True)[:32, :32]
            names = {"contrast": "contrast", "idm": "homogeneity", "entropy": "entropy", "energy": "energy", "correlation": "correlation"}
            values = {ours: feature.graycoprops(counts, theirs).item() for ours, theirs in names.items()}
            values["homogeneity"] = (counts[..., 0, 0] / (1 + abs(np.subtract.outer(range(32), range(32))))).sum() / counts.sum()
            out |= {f"glcm.d{distance}.a{degrees}.{name}": value for name, value in values.items()}

    def inner(reach):
        return ndimage.binary_erosion(mask, np.ones((3, 3)), iterations=reach)

    for radius in (1, 2, 3):
        # scikit-image settles ties by rounding error. Lowering only the centres by a trace makes them count as 1.
        labels = np.zeros(grey.shape, int)
        for row, column in np.ndindex(8, 8):
            centres = (y % 8 == row) & (x % 8 == column)
            labels[centres] = feature.local_binary_pattern(grey - 1e-4 * centres, 8 * radius, radius, "uniform")[centres]
        counts = np.bincount(labels[inner(radius)], minlength=8 * radius + 2)
        out |= {f"lbp.r{radius}.bin{index}": share for index, share in enumerate(counts / counts.sum())}

    for frequency in (0.1, 0.2, 0.3):
        inside = mask if mask.all() else inner(len(filters.gabor_kernel(frequency)) // 2)
        for degrees, angle in ANGLES.items():
            magnitude = np.hypot(*filters.gabor(grey.astype(float), frequency, angle))[inside]
            out |= {f"gabor.f{frequency}.a{degrees}.mean": magnitude.mean(), f"gabor.f{frequency}.a{degrees}.deviation": magnitude.std()}
    return out


def encoded(array):
    return base64.b64encode(array.astype(np.uint8).tobytes()).decode()


oval = ((y - 36) / 33) ** 2 + ((x - 42) / 40) ** 2 < 1
blobs = (ndimage.gaussian_filter(random.normal(size=(HEIGHT, WIDTH)), 2) > 0.03) ^ (random.random((HEIGHT, WIDTH)) < 0.03)
blobs &= ndimage.binary_erosion(np.ones_like(blobs), iterations=5)
square = np.ones((3, 3), bool)
regions = measure.label(morphology.closing(morphology.opening(blobs, square), square), connectivity=2)
largest = morphology.erosion(regions == np.bincount(regions[regions > 0]).argmax(), square)

write(
    __file__,
    ["scikit-image", "scipy"],
    width=WIDTH,
    height=HEIGHT,
    rgb=encoded(rgb),
    oval=encoded(oval),
    masked=features(oval),
    whole=features(np.ones_like(oval)),
    blobs=encoded(blobs),
    largest=encoded(largest),
)
