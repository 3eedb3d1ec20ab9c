"""The sweep's peers of functions. Each line in is a request as JSON; each line out, processor ms and whether it finished."""

import json
import signal
import sys
import time
import warnings
from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np
import pandas as pd
import photo
from catboost import CatBoostClassifier
from ikpls.numpy import PLS
from pyts.image import GramianAngularField, MarkovTransitionField, RecurrencePlot
from scipy import interpolate, linalg, spatial, stats
from scipy.signal import savgol_filter
from scipy.special import softmax
from shap import KernelExplainer
from skimage.segmentation import slic
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


@cache
def spectra(path):
    table = pd.read_csv(path)
    x, y = np.ascontiguousarray(table.iloc[:, 4:]), pd.factorize(table.grade)[0]
    svm = SVC(gamma=1).fit(x[:200], y[:200])
    return SimpleNamespace(x=x, y=y, axis=np.arange(x.shape[1]), svm=svm, classes=y.max() + 1)


@cache
def disc(side):
    y, x = np.mgrid[:side, :side]
    at, inside = y * side + x, np.hypot(x / side - 0.5, y / side - 0.5) < 0.4
    rgb = (np.dstack([150 + at * 7919 % 61, 60 + at % 23, at * 0 + 70]) * inside[..., None]).astype(np.uint8)
    return SimpleNamespace(rgb=rgb, mask=np.ones((side, side), np.uint8), side=side)


def snv(x):
    centred = x - x.mean(1, keepdims=True)
    centred /= np.sqrt(np.einsum("ij,ij->i", centred, centred) / (x.shape[1] - 1))[:, None]
    return centred


def msc(d):
    reference, centred = d.x[0] - d.x[0].mean(), d.x - d.x.mean(1, keepdims=True)
    return centred / (centred @ reference / (reference @ reference))[:, None] + d.x[0].mean()


def fields(encoder):
    return lambda d: [cv2.resize(encoder.transform(row[None])[0], (224, 224), interpolation=cv2.INTER_AREA) for row in d.x]


def kennard_stone(d):
    distances = spatial.distance.squareform(spatial.distance.pdist(d.x))
    nearest = distances[distances.argmax() // len(d.x)]
    for _ in range(99):
        nearest = np.minimum(nearest, distances[nearest.argmax()])


def segment(d):
    """Otsu's level of the difference from the rim's colour; then opening, closing, the largest part and its erosion."""
    rim = np.median(np.concatenate([d.rgb[0], d.rgb[-1], d.rgb[:, 0], d.rgb[:, -1]]), 0)
    contrast = cv2.cvtColor(cv2.absdiff(d.rgb, (*rim, 0)), cv2.COLOR_RGB2GRAY)
    binary = cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)[1]
    cleaned = cv2.morphologyEx(cv2.morphologyEx(binary, cv2.MORPH_OPEN, None), cv2.MORPH_CLOSE, None)
    largest = max(cv2.findContours(cleaned, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    return cv2.erode(cv2.drawContours(np.zeros_like(binary), [largest], -1, 1, cv2.FILLED), None)


def dataset(spectra, lab=None):
    """A checked matrix, numbered classes, and the ids that only one table has."""
    table = pd.read_csv(spectra)
    if lab:
        table = table.merge(pd.read_csv(lab), "outer", "id", validate="m:1", indicator=True)
    x = table[[name for name in table.columns if name[0].isdigit()]].to_numpy()
    return x, np.isfinite(x).all(), pd.factorize(table.grade), lab and table.id[table._merge != "both"]


def predict(d):
    """The fields of our results, with T2 and Q on five components. The weights do not change the time."""
    x = np.stack(list(d.x))
    centred = snv(np.asarray_chkfinite(x))
    p = softmax(centred @ d.x[:3].T, 1)
    centred -= d.x[0]
    scores = (centred @ d.x[:5].T) ** 2
    strays = (scores @ d.x[0, :5] > 1e9) | (np.einsum("ij,ij->i", centred, centred) - scores.sum(1) > 1e9)
    status = np.where(strays, "outlier", np.where((p > 0.3).sum(1) == 1, "ok", "uncertain"))
    fields = zip(map(str, range(len(x))), np.array(["a", "b", "c"])[p.argmax(1)].tolist(), p.tolist(), status.tolist())
    return [{"id": id, "prediction": grade, "p_a": a, "p_b": b, "p_c": c, "status": status, "detail": ""} for id, grade, (a, b, c), status in fields]


def red_ratio_and_circularity(d):
    red = cv2.inRange(cv2.cvtColor(d.rgb, cv2.COLOR_RGB2HSV), (0, 50, 50), (10, 255, 255))
    outline = cv2.findContours(d.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0]
    return cv2.mean(red, d.mask), cv2.contourArea(outline) / cv2.arcLength(outline, True) ** 2


def shapley(d):
    explainer = KernelExplainer(lambda rows: rbf_kernel(rows, d.x[:200], 1) @ d.y[:200], d.x[:1])
    return explainer.shap_values(d.x[1:], l1_reg=False, silent=True)


CALLS = {
    "readDataset": lambda paths: dataset(*paths),
    "readDataset joined": lambda paths: dataset(*paths),
    "model.predict": predict,
    "reflectance": lambda d: (d.x - d.axis * 0) / d.x[0],
    "absorbance": lambda d: -np.log10(d.x),
    "savgol": lambda d: savgol_filter(d.x, 9, 2),
    "snv": lambda d: snv(d.x),
    "l2": lambda d: normalize(d.x),
    "msc": msc,
    "resample": lambda d: interpolate.CubicSpline(d.axis, d.x, axis=1)(d.axis[1:] - 0.5),
    "field gasf": fields(GramianAngularField(method="summation")),
    "field gadf": fields(GramianAngularField(method="difference")),
    "field mtf": fields(MarkovTransitionField(n_bins=8)),
    "field recurrence": fields(RecurrencePlot()),
    "mahalanobisScreen": lambda d: (PCA(0.99, whiten=True).fit_transform(d.x) ** 2).sum(1),
    "spearman": lambda d: snv(stats.rankdata(d.x, axis=0).T) @ stats.zscore(stats.rankdata(d.y)),
    "kennardStone": kennard_stone,
    # The default would be the randomised solver, which gives neither exact components nor every variance.
    "pca": lambda d: PCA(10, svd_solver="covariance_eigh" if len(d.x) > d.x.shape[1] else "full").fit(d.x),
    "plsFit": lambda d: PLS(scale_X=False, scale_Y=False).fit(d.x, np.eye(d.classes)[d.y], 20),
    "ldaFit": lambda d: LinearDiscriminantAnalysis().fit(d.x, d.y),
    "ridgeFit": lambda d: Ridge().fit(d.x, d.y),
    "discriminant": lambda d: LinearDiscriminantAnalysis().fit(d.x, d.y),
    "successiveProjections": lambda d: linalg.qr(d.x, mode="r", pivoting=True),
    "applyLinear": lambda d: (d.x - d.x[1]) @ d.x[0],
    "svmFit": lambda d: SVC(gamma=1).fit(d.x, d.y),
    "svmDecisions": lambda d: d.svm.decision_function(d.x),
    "svmGrid": lambda d: [SVC(C=c, gamma=1).fit(d.x, d.y).decision_function(d.x[:200]) for c in (1, 8)],
    "svmRfe": lambda d: RFE(SVC(kernel="linear"), n_features_to_select=10, step=5).fit(d.x, d.y),
    "shapleyValues": shapley,
    "cartFit": lambda d: DecisionTreeClassifier().fit(d.x, d.y).predict(d.x),
    "forestFit": lambda d: RandomForestClassifier(10).fit(d.x, d.y).predict(d.x),
    "boostFit": lambda d: CatBoostClassifier(5, thread_count=1, verbose=0, allow_writing_files=False).fit(d.x, d.y).predict(d.x),
    "networkFit": lambda d: MLPClassifier((64,), max_iter=3).fit(d.x, d.y).predict(d.x),
    "segment": segment,
    "halve": lambda d: [cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for each in (d.rgb, d.mask)],
    "photoFeatures": lambda d: photo.features(d.rgb, d.mask),
    "redRatioAndCircularity": red_ratio_and_circularity,
    "turn": lambda d: [cv2.rotate(each, cv2.ROTATE_90_COUNTERCLOCKWISE) for each in (d.rgb, d.mask)],
    "square": lambda d: cv2.resize(d.rgb, (224, 224), interpolation=cv2.INTER_AREA).transpose(2, 0, 1) / np.float32(255),
    "slic": lambda d: slic(d.rgb.astype(np.float32), d.side**2 // 400, 30 / 255, convert2lab=False),
}


def one_round(name, given, limit):
    start, calls = time.process_time(), 0
    signal.setitimer(signal.ITIMER_PROF, limit / 1000)
    try:
        while time.process_time() - start < 0.3:
            CALLS[name](given)
            calls += 1
    except KeyboardInterrupt:
        pass
    signal.setitimer(signal.ITIMER_PROF, 0)
    return {"ms": 1000 * (time.process_time() - start) / max(calls, 1), "finished": calls > 0}


def timed(name, limit, paths=None, table=None, side=None):
    """The quickest round, once two have gained nothing, or one long call. pyts compiles in its first, however long that takes."""
    given = paths or (disc(side) if side else spectra(table))
    if name.startswith("field"):
        one_round(name, given, limit)
    best, idle = one_round(name, given, limit), 0
    while idle < 2 and best["ms"] < 1000:
        latest = one_round(name, given, limit)
        idle = 0 if latest["ms"] < 0.97 * best["ms"] else idle + 1
        best = min(best, latest, key=lambda each: each["ms"])
    return best


warnings.simplefilter("ignore")
signal.signal(signal.SIGPROF, signal.default_int_handler)
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(timed(**request) if request["name"] in CALLS else None), flush=True)
