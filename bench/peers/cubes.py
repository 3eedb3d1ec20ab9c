"""The work behind mapping a cube, for kernels.py. Each function returns the call to time."""

import platform
from importlib import import_module

import numpy as np


def pairwise_svc(intelex, **settings):
    return import_module("sklearnex.svm" if intelex else "sklearn.svm").SVC(decision_function_shape="ovo", **settings)


def svm_fit(x, y, c, gamma, checked, intelex):
    # Scoring the checked rows adds under 1%. With two classes, scikit-learn's sign favours the second.
    return lambda: -pairwise_svc(intelex, C=c, gamma=gamma).fit(x, y).decision_function(x[:checked])


def svm_holdout(x, y, c, gamma, train, intelex):
    models = [pairwise_svc(intelex, C=each, gamma=width) for width in gamma for each in c]
    return lambda: [model.fit(x[:train], y[:train]).decision_function(x[train:]) for model in models]


def svm_predict(x, vectors, coefficients, biases, gamma):
    vectors = vectors.reshape(-1, x.shape[1])

    def work():
        # The squared lengths ride in the product, and a block is reused in place: NumPy's fastest form.
        left = np.c_[2 * gamma * x, -gamma * np.einsum("ij,ij->i", x, x), np.ones(len(x))]
        right = np.c_[vectors, np.ones(len(vectors)), -gamma * np.einsum("ij,ij->i", vectors, vectors)].T
        block, out = np.empty((250, len(vectors))), []
        for rows in np.split(left, len(x) // 250):
            out.append(np.exp(np.matmul(rows, right, out=block), out=block) @ coefficients + biases)
        return np.concatenate(out)

    return work


def fast_slic(image, side, compactness):
    """It takes three channels of bytes. A new model for each image, since one that is reused starts from its last answer."""
    Slic = import_module("fast_slic.avx2").SlicAvx2 if platform.machine() == "x86_64" else import_module("fast_slic").Slic
    settings = {"num_components": image[..., 0].size // side**2, "compactness": compactness}
    return lambda: Slic(convert_to_lab=False, num_threads=1, **settings).iterate(image)


def slic(image, width, channels, side, compactness):
    from skimage import segmentation

    image = image.reshape(-1, width, channels)
    if image.dtype == np.uint8:
        return fast_slic(image, side, compactness)
    # scikit-image first scales the image to a range of 1.
    settings = {"n_segments": image[..., 0].size // side**2, "compactness": compactness / float(np.ptp(image))}
    return lambda: segmentation.slic(image, convert2lab=False, **settings)


def map_linear(path, white, dark, out, shape, mean, weights, offsets):
    """Calibration, the four masks, SNV and a linear model, line by line over a BIL file; then the raster and a picture."""
    import cv2

    white, dark = (np.fromfile(file, np.uint16).reshape(-1, *shape[1:]).mean(0, dtype=np.float32) for file in (white, dark))
    gain, weights = 1 / (white - dark), weights.reshape(len(offsets), -1)
    offsets, weights = (offsets - weights @ mean)[:, None].astype(np.float32), weights.astype(np.float32)

    def classes(line):
        spectra = (line - dark) * gain
        level = spectra.mean(0)
        kept = (level >= 0.05) & (level <= 1) & (line.max(0) < 4095)
        spectra -= level
        deviation = np.sqrt(np.einsum("ij,ij->j", spectra, spectra) / (shape[1] - 1))
        return ((weights @ spectra / deviation + offsets).argmax(0) + 1).astype(np.uint8) * kept

    def work():
        # Mapped anew, as a user would: a second pass over one mapping has no page to fault in.
        raster = np.stack([classes(line) for line in np.memmap(path, np.uint16, "r", shape=tuple(shape))])
        raster.tofile(f"{out}.img")
        cv2.imwrite(f"{out}.png", np.array([[200] * 3, [255, 0, 0], [0, 255, 0], [0, 0, 255]], np.uint8)[raster[::2, ::2]])
        return np.bincount(raster.ravel())[1:]

    return work
