import numpy as np
from fixture import write
from skimage.segmentation import slic


def mosaic(width, height, channels, patches, noise):
    """The image of test/support/mosaic.mjs."""
    count = patches * (2 + channels)
    draws = np.array([pow(48271, index + 1, 2**31 - 1) / 2**31 for index in range(count + width * height * channels)])
    seeds, (row, column) = draws[:count].reshape(patches, -1), np.mgrid[:height, :width][..., None]
    y, x = row + 3 * np.sin(column / 7), column + 3 * np.sin(row / 9)
    truth = ((seeds[:, 0] * height - y) ** 2 + (seeds[:, 1] * width - x) ** 2).argmin(-1)
    return (seeds[truth, 2:] + noise * (draws[count:].reshape(height, width, -1) - 0.5)).astype(np.float32), truth


def recall(labels, truth):
    return np.concatenate([(np.diff(labels, axis=axis) != 0)[np.diff(truth, axis=axis) != 0] for axis in (0, 1)]).mean()


cases = []
for channels, noise, side, compactness in [
    (5, 0.1, 10, 0.3),
    (5, 0.5, 10, 0.3),
    (5, 0.5, 10, 1),
    (5, 0.3, 6, 0.5),
    (3, 0.3, 20, 0.5),
    (3, 0.2, 10, 1),
    (1, 0.1, 10, 0.1),
]:
    scene = {"width": 180, "height": 120, "channels": channels, "patches": 30, "noise": noise}
    image, truth = mosaic(**scene)
    # scikit-image first scales the image to a range of 1.
    labels = slic(image, truth.size // side**2, compactness / np.ptp(image), convert2lab=False)
    options = {"side": side, "compactness": compactness}
    cases.append({"scene": scene, "options": options, "sum": image.sum(dtype=float), "recall": recall(labels, truth), "count": labels.max()})

write(__file__, ["scikit-image"], cases=cases)
