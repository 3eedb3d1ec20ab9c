"""The photo features with scikit-image and OpenCV, in the order of photoFeatureNames()."""

import cv2
import numpy as np
from skimage.color import rgb2hsv, rgb2lab
from skimage.feature import graycomatrix, local_binary_pattern
from skimage.filters import gabor_kernel

cv2.setNumThreads(1)
ANGLES = np.arange(4) * np.pi / 4


def separable(kernel):
    """A Gabor kernel has rank one: its centre column and centre row rebuild it."""
    y, x = np.array(kernel.shape) // 2
    return kernel[y].astype(np.complex64), (kernel[:, x] / kernel[y, x]).astype(np.complex64)


GABORS = [[separable(gabor_kernel(frequency, angle)) for angle in ANGLES] for frequency in (0.1, 0.2, 0.3)]


def color(pixels):
    unit = pixels[None].astype(np.float32) / 255
    hsv = rgb2hsv(unit)[0].T.copy()
    hsv[0] -= np.round(hsv[0] - rgb2hsv(pixels.mean(0)[None, None])[0, 0, 0])
    features = []
    for channel in [*pixels.T.astype(np.float32, order="C"), *hsv, *rgb2lab(unit)[0].T.copy()]:
        mean = channel.mean()
        offset = channel - mean
        square = offset * offset
        variance = square.mean()
        features += [mean, variance**0.5, (square * offset).mean() / variance**1.5, (square * square).mean() / variance**2 - 3]
    features[12] -= round(features[12])
    return features


def glcm(grey, mask):
    levels = np.where(mask, grey >> 3, 32).astype(np.uint8)
    i, j = np.mgrid[:32, :32]
    features = []
    for distance in (1, 2, 3):
        for angle, stretch in zip(ANGLES, (1, 2**0.5) * 2):
            counts = graycomatrix(levels, [distance * stretch], [angle], 33, symmetric=True)[:32, :32, 0, 0]
            p = counts / counts.sum()
            mean = (p * i).sum()
            features += [(p * (i - j) ** 2).sum(), (p / (1 + abs(i - j))).sum(), (p / (1 + (i - j) ** 2)).sum()]
            features += [-(p[p > 0] * np.log(p[p > 0])).sum(), (p * p).sum() ** 0.5]
            features.append((p * (i - mean) * (j - mean)).sum() / (p * (i - mean) ** 2).sum())
    return features


def gabor(grey, depth):
    image = grey.astype(np.float32)

    def part(row, column):
        return cv2.sepFilter2D(image, -1, row, column) if min(abs(row).max(), abs(column).max()) > 1e-9 else 0

    features = []
    for kernels in GABORS:
        inside = (depth > len(kernels[0][0]) // 2).astype(np.uint8)
        for row, column in kernels:
            real = part(row.real, column.real) - part(row.imag, column.imag)
            imaginary = part(row.real, column.imag) + part(row.imag, column.real)
            features += [value.item() for value in cv2.meanStdDev(cv2.magnitude(real, imaginary), mask=inside)]
    return features


def features(rgb, mask):
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_C, 3)[1:-1, 1:-1]
    patterns = []
    for radius in (1, 2, 3):
        labels = local_binary_pattern(grey, 8 * radius, radius, "uniform")[depth > radius].astype(np.intp)
        patterns += list(np.bincount(labels, minlength=8 * radius + 2) / labels.size)
    return np.array(color(rgb[mask > 0]) + glcm(grey, mask) + patterns + gabor(grey, depth))


def names():
    spaces = ["rgb.r", "rgb.g", "rgb.b", "hsv.h", "hsv.s", "hsv.v", "lab.l", "lab.a", "lab.b"]
    statistics = ["contrast", "homogeneity", "idm", "entropy", "energy", "correlation"]
    degrees = (0, 45, 90, 135)
    return (
        [f"{space}.{moment}" for space in spaces for moment in ("mean", "deviation", "skewness", "kurtosis")]
        + [f"glcm.d{d}.a{a}.{name}" for d in (1, 2, 3) for a in degrees for name in statistics]
        + [f"lbp.r{r}.bin{b}" for r in (1, 2, 3) for b in range(8 * r + 2)]
        + [f"gabor.f{f}.a{a}.{name}" for f in (0.1, 0.2, 0.3) for a in degrees for name in ("mean", "deviation")]
    )
