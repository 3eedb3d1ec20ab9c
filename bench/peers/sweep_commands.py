"""The sweep's peers of commands: sweep_commands.py WORK ARGUMENT.... Each imports only what it needs."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd


def read(*paths):
    table = pd.read_excel(paths[0], engine="calamine") if paths[0].endswith(".xlsx") else pd.read_csv(paths[0])
    for path in paths[1:]:
        table = pd.read_csv(path).merge(table, on="id")
    return table, table.iloc[:, 4:].to_numpy()


def read_folder(folder):
    paths = sorted(Path(folder).glob("*/*"))
    return paths, np.array([np.loadtxt(path, delimiter=",")[:, 1] for path in paths])


def snv(x):
    return (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)


def interval(losses):
    return np.quantile([np.random.choice(losses, len(losses)).mean() for _ in range(2000)], [0.025, 0.975])


def scores(x):
    """As from a saved model that is linear after SNV. Its weights do not change the time."""
    odds = np.exp(snv(x) @ np.eye(x.shape[1], 3))
    return pd.DataFrame(odds / odds.sum(1, keepdims=True))


def inspect(path):
    table, x = read(path)
    print(table.grade.value_counts(), x.min(), x.max(), np.isnan(x).sum(), table.duplicated().sum())


def table(folder):
    paths, _ = read_folder(folder)
    pd.DataFrame({"label": [path.parent.name for path in paths], "spectrum": paths}).to_csv(sys.stdout)


def measure(path):
    import cv2

    cv2.setNumThreads(1)
    for photo in pd.read_csv(path).photo:
        image = cv2.imread(photo)
        mask = cv2.threshold(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), 0, 1, cv2.THRESH_OTSU)[1]
        outline = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea)
        red = cv2.inRange(cv2.cvtColor(image, cv2.COLOR_BGR2HSV), (0, 50, 50), (10, 255, 255))
        print(cv2.mean(red, mask)[0], cv2.contourArea(outline) / cv2.arcLength(outline, True) ** 2)


def train(path, target):
    """What `--recipe pls` does: look for replicates, nest a search of derivatives and components, and bootstrap."""
    from ikpls.numpy import PLS
    from scipy.signal import savgol_filter
    from sklearn.decomposition import PCA
    from sklearn.neighbors import NearestNeighbors

    rows, x = read(path)
    y = (pd.get_dummies(rows.grade) if target == "grade" else rows[[target]]).to_numpy(float)
    scaled = snv(x)
    for view in (x, scaled, *(PCA(8).fit(each[:400]).transform(each) for each in (x, scaled))):
        NearestNeighbors(n_neighbors=min(129, len(view)), algorithm="brute").fit(view).kneighbors(view)
    views = [savgol_filter(scaled, 11, 2, order) for order in range(3)]

    def losses(view, fitted, held):
        """For each count of components and held-out row. Classes are decided by LDA on the outputs."""
        model = PLS(scale_X=False, scale_Y=False)
        model.fit(view[fitted], y[fitted], 20)
        answers = model.predict(view[held])
        if target != "grade":
            return ((answers - y[held]) ** 2).sum(2)
        outputs, shares = model.predict(view[fitted]), y[fitted] / y[fitted].sum(0)
        centres = shares.T @ outputs
        within = outputs - y[fitted] @ centres
        weights = np.linalg.solve(within.mT @ within / len(fitted) + 1e-8 * np.eye(y.shape[1]), centres.mT)
        logits = answers @ weights - (centres.mT * weights).sum(1, keepdims=True) / 2
        logits -= logits.max(2, keepdims=True)
        return np.log(np.exp(logits).sum(2)) - (logits * y[held]).sum(2)

    everyone, held_out = np.arange(len(x)), []
    for outer in range(6):
        own = everyone[everyone % 5 != outer]
        folds = [np.arange(len(own)) % 5 == fold for fold in range(5)]
        totals = np.array([sum(losses(view, own[~fold], own[fold]).sum(1) for fold in folds) for view in views])
        view, count = divmod(totals.argmin(), 20)
        held_out.append(losses(views[view], own, everyone[outer::5])[count])
    print(interval(np.concatenate(held_out[:5])))


def predict(path):
    scores(read_folder(path)[1] if Path(path).is_dir() else read(path)[1]).to_csv(sys.stdout)


def specimens(path):
    rows, x = read(path)
    scores(x).groupby(rows.animal).mean().to_csv(sys.stdout)


def evaluate(*paths):
    from sklearn.metrics import classification_report

    rows, x = read(*paths)
    truth, predicted = pd.factorize(rows.grade)[0], scores(x).to_numpy().argmax(1)
    print(classification_report(truth, predicted, zero_division=0), interval(truth == predicted))


def explain(path):
    import shap

    _, x = read(path)
    values = shap.LinearExplainer((x[0], 0), x[:50]).shap_values(x)
    pd.DataFrame(np.add.reduceat(values, np.arange(0, x.shape[1], max(1, x.shape[1] // 20)), 1)).to_csv(sys.stdout)


globals()[sys.argv[1]](*sys.argv[2:])
print(1000 * time.process_time(), file=sys.stderr)
