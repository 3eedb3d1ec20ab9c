"""Times one piece of work: kernels.py WORK SETTINGS_JSON INPUT OUTPUT. Each function returns the call to time."""

import json
import sys
import time
import warnings

import numpy as np
from cubes import map_linear, slic, svm_fit, svm_holdout, svm_predict
from safetensors.numpy import load_file, save_file
from shapley import exact_shap, kernel_shap


def field(x, kind):
    import cv2
    from PIL import Image
    from pyts.image import GramianAngularField, MarkovTransitionField, RecurrencePlot

    cv2.setNumThreads(1)
    encoder = {
        "gadf": GramianAngularField(method="difference"),
        "gasf": GramianAngularField(method="summation"),
        "mtf": MarkovTransitionField(n_bins=8),
        "recurrence": RecurrencePlot(),
    }[kind]

    def full():
        return encoder.transform(x[None])[0].astype(np.float32)

    # OpenCV's area resize is the fastest antialiased one, so it is timed; Pillow's is the definition, so it is compared.
    def work():
        return cv2.resize(full(), (224, 224), interpolation=cv2.INTER_AREA)

    work.expected = Image.fromarray(full()).resize((224, 224), Image.BILINEAR)
    return work


def savgol_snv(x):
    from scipy.signal import savgol_filter

    def work():
        smooth = savgol_filter(x, 9, 2, axis=1)
        smooth -= smooth.mean(1, keepdims=True)
        smooth /= np.sqrt(np.einsum("ij,ij->i", smooth, smooth) / (x.shape[1] - 1))[:, None]
        return smooth

    return work


def svc(intelex):
    if intelex:
        from sklearnex.svm import SVC
    else:
        from sklearn.svm import SVC
    return SVC


def rfe(x, y, keep, intelex=False, tolerance=1e-3):
    from sklearn.feature_selection import RFE

    return lambda: RFE(svc(intelex)(kernel="linear", tol=tolerance), n_features_to_select=keep, step=5).fit(x, y).get_support(True)


def svm_grid(x, y, c, gamma, intelex):
    from sklearn.model_selection import GridSearchCV, PredefinedSplit

    search = GridSearchCV(svc(intelex)(), {"C": c, "gamma": gamma}, cv=PredefinedSplit(np.arange(len(y)) % 5), refit=False)
    return lambda: search.fit(x, y).cv_results_["mean_test_score"].reshape(len(c), len(gamma)).T


def pls_da(x, y, library):
    from ikpls.numpy import PLS
    from sklearn.cross_decomposition import PLSRegression

    indicators = np.eye(3)[y.astype(int)]

    def predictions(train, test):
        if library == "ikpls":
            model = PLS(scale_X=False, scale_Y=False)
            model.fit(x[train], indicators[train], 20)
            return model.predict(x[test])
        return [PLSRegression(count, scale=False).fit(x[train], indicators[train]).predict(x[test]) for count in range(1, 21)]

    tests = [np.arange(len(y)) % 5 == fold for fold in range(5)]
    return lambda: np.concatenate([np.ravel(predictions(~test, test)) for test in tests])


def nlda(x, y):
    def work():
        means = np.array([x[y == label].mean(0) for label in np.unique(y)])
        _, values, axes = np.linalg.svd(x - means[y.astype(int)], full_matrices=False)
        axes = axes[values > 1e-10 * values[0]]
        between = (means - x.mean(0)) * np.sqrt(np.bincount(y.astype(int)))[:, None]
        directions = np.linalg.svd(between - between @ axes.T @ axes, full_matrices=False)[2][: len(means) - 1]
        return abs(directions)

    return work


def boost(x, y, test, trees):
    from catboost import CatBoostClassifier

    model = CatBoostClassifier(iterations=trees, learning_rate=0.05, thread_count=1, verbose=0, allow_writing_files=False)
    return lambda: model.fit(x, y).predict_proba(test.reshape(-1, x.shape[1]))


def forest(x, y, test):
    from sklearn.ensemble import RandomForestClassifier

    return lambda: RandomForestClassifier(100, random_state=0).fit(x, y).predict_proba(test.reshape(-1, x.shape[1]))


def mlp(x, y, test):
    from sklearn.neural_network import MLPClassifier

    x, test = x.astype(np.float32), test.reshape(-1, x.shape[1]).astype(np.float32)
    model = MLPClassifier((100, 50), max_iter=100, n_iter_no_change=100, random_state=0)
    warnings.simplefilter("ignore")
    return lambda: model.fit(x, y).predict_proba(test)


def cnn_epoch(x, y):
    import torch
    from torch import nn

    torch.set_num_threads(1)
    x, y = torch.tensor(x, dtype=torch.float32)[:, None], torch.tensor(y).long()

    def block(inputs, outputs):
        return [nn.Conv1d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm1d(outputs), nn.MaxPool1d(2), nn.ReLU(True)]

    def work():
        head = [nn.Flatten(), nn.Linear(128 * (x.shape[2] // 8), 512), nn.ReLU(True), nn.Linear(512, 3)]
        model = nn.Sequential(*block(1, 32), *block(32, 64), *block(64, 128), *head)
        optimiser, losses = torch.optim.AdamW(model.parameters(), 1e-3, fused=True), []
        for rows in torch.randperm(len(y)).split(32):
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(model(x[rows]), y[rows])
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        return [np.mean(losses), sum(tensor.numel() for tensor in model.parameters())]

    return work


def auto_fold(x, y, members):
    import search

    return lambda: search.held_out_accuracy(x, y.astype(int), members)


def photo_features(rgb, mask, width):
    import photo

    return lambda: photo.features(rgb.reshape(-1, width, 3), mask.reshape(-1, width))


def stock_graph(image, graph, weights):
    from network import session

    network, image = session(graph, weights), image.reshape(1, 1, 224, 224)
    return lambda: network.run(None, {"image": image})[0]


def main(name, settings, source, destination):
    arguments = {**load_file(source), **json.loads(settings)}
    if "cols" in arguments:
        arguments["x"] = arguments["x"].reshape(-1, arguments.pop("cols"))
    work = globals()[name](**arguments)
    times = []
    # The first run warms up, unless it is so long that this cannot matter.
    while len(times) < 4 and sum(times) < 10 or sum(times) < 1.5:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    result = getattr(work, "expected", result)
    save_file({"ms": np.array([1000 * np.median(times[1:] or times)]), "result": np.array(result, np.float64).ravel()}, destination)


main(*sys.argv[1:])
