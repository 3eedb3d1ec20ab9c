"""One outer fold of auto's search in scikit-learn. Each preprocessing is computed once for all its settings."""

import numpy as np
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler


def prepared(x, steps):
    for step in steps:
        if step["step"] == "snv":
            x = zscore(x, 1, ddof=1)
        elif step["step"] == "savgol":
            x = savgol_filter(x, step["window"], 2, step["derivative"])
    return x


def predictions(x, y, train, test, steps, grid):
    seen, unseen = x[train], x[test]
    if steps and steps[-1]["step"] == "standardize":
        scaler = StandardScaler().fit(seen)
        seen, unseen = scaler.transform(seen), scaler.transform(unseen)
    indicators, variance = np.eye(y.max() + 1)[y[train]], seen.var(0).sum()
    for settings in grid:
        if settings["step"] == "lda":
            yield LinearDiscriminantAnalysis(solver="lsqr", shrinkage=settings["shrinkage"]).fit(seen, y[train]).predict(unseen)
        else:
            model = KernelRidge(alpha=settings["penalty"], kernel="rbf", gamma=settings["gammaScale"] / variance)
            yield model.fit(seen, indicators - indicators.mean(0)).predict(unseen).argmax(1)


def held_out_accuracy(x, y, members):
    train, test = next(StratifiedKFold(5).split(x, y))
    inner = [(train[a], train[b]) for a, b in StratifiedKFold(5).split(train, y[train])]
    best = []
    for member in members:
        steps, grid = member["steps"], member["grid"]
        own = prepared(x, steps)
        right = sum(np.sum([guess == y[b] for guess in predictions(own, y, a, b, steps, grid)], 1) for a, b in inner)
        best.append((right.max(), own, steps, [grid[right.argmax()]]))
    best.sort(key=lambda entry: -entry[0])
    votes = sum(np.eye(y.max() + 1)[next(predictions(own, y, train, test, steps, grid))] for _, own, steps, grid in best[:10])
    return (votes.argmax(1) == y[test]).mean()
