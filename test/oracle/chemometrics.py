import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from fixture import random, spectra, write
from scipy.linalg import qr
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

axis = (900 + np.cumsum(random.uniform(1.5, 3, 20))).round(2)
x = spectra(4, 20)
lines = [np.polyfit(x.mean(0), row, 1) for row in x]
preprocessing = {
    "msc": [(row - offset) / slope for row, (slope, offset) in zip(x, lines)],
    "l2": normalize(x),
    "absorbance": -np.log10(x),
    "derivative": np.gradient(x, axis, axis=1, edge_order=2),
    "second": np.diff(x, 2) / 4,
    "average": [np.convolve(row, np.ones(5) / 5, "valid") for row in x],
}


def estimators(rows, bands):
    labels = np.r_[0, 1, 2, random.choice(3, rows - 3, p=[0.5, 0.3, 0.2])]
    x = (spectra(rows, bands) + 0.04 * np.outer(labels, np.sin(np.arange(bands) / 3))).round(5)
    numbers, test, indicators = (10 * x[:, 2] * x[:, -3] + labels).round(4), spectra(5, bands), np.eye(3)[labels]
    cases = []

    def add(settings, classes, regression):
        cases.extend({"settings": settings, "y": y, "expected": value} for y, value in [("labels", classes), ("numbers", regression)] if value is not None)

    for components in (1, 3, 7):
        pls = PLSRegression(components, scale=False, tol=1e-24, max_iter=100_000)
        add({"step": "pls", "components": components}, pls.fit(x, indicators).predict(test), pls.fit(x, numbers).predict(test))
    for shrinkage in (0.5, 1e-4):
        scores = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage).fit(x, labels).decision_function(test)
        add({"step": "lda", "shrinkage": shrinkage}, scores - scores[:, :1], None)
        ridge = Ridge(shrinkage / (1 - shrinkage) * rows * x.var(0).mean())
        add({"step": "ridge", "shrinkage": shrinkage}, None, ridge.fit(x, numbers).predict(test))
    kernel = KernelRidge(alpha=0.01, kernel="rbf", gamma=0.3 / x.var(0, ddof=1).sum())
    add({"step": "kernel-ridge", "penalty": 0.01, "gammaScale": 0.3}, *[kernel.fit(x, y - y.mean(0)).predict(test) + y.mean(0) for y in (indicators, numbers)])
    for k in (1, 5):
        add({"step": "knn", "k": k}, KNeighborsClassifier(k).fit(x, labels).predict_proba(test), KNeighborsRegressor(k).fit(x, numbers).predict(test))
    return {
        "x": x,
        "labels": labels,
        "numbers": numbers,
        "test": test,
        "cases": cases,
        "pca": PCA(4, svd_solver="full").fit(x).transform(test),
        "pca95": PCA(0.95, svd_solver="full").fit(x).n_components_,
        "spa": qr(x - x.mean(0), pivoting=True)[2][:6],
    }


def tabular(rows):
    x = random.normal(size=(rows, 5)).round(2)
    kinds = random.integers(0, [8, 3], (rows, 2))
    numbers = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, 3] + 0.3 * random.normal(size=rows)
    mixed = x[:, 0] + np.sin(2.0 * kinds[:, 0]) + 1.5 * ((kinds[:, 0] % 2) == (kinds[:, 1] % 2)) + 0.3 * random.normal(size=rows)
    return {"x": x, "kinds": kinds, "numbers": numbers.round(3), "labels": np.digitize(numbers, [-0.7, 0.7]), "binary": (numbers > 0) * 1, "mixed": mixed.round(3)}


seen, unseen = tabular(300), tabular(400)
cart = []
for name, tree in [("labels", DecisionTreeClassifier), ("numbers", DecisionTreeRegressor)]:
    alphas = tree(min_samples_leaf=12, random_state=0).cost_complexity_pruning_path(seen["x"], seen[name]).ccp_alphas
    alpha = (alphas[-5] + alphas[-6]) / 2
    pruned = tree(min_samples_leaf=12, ccp_alpha=alpha, random_state=0).fit(seen["x"], seen[name])
    expected = (pruned.predict_proba if name == "labels" else pruned.predict)(unseen["x"][:20] + 0.001)
    cart.append({"y": name, "alphas": alphas[1:], "alpha": alpha, "expected": expected})

boost = []
for name in ("labels", "binary", "numbers", "mixed"):
    for ordered in (False, True):
        train, test = ([[*row, *(map(int, kinds) if name == "mixed" else [])] for row, kinds in zip(part["x"], part["kinds"])] for part in (seen, unseen))
        settings = dict(iterations=300, learning_rate=0.05, depth=4, boosting_type="Ordered" if ordered else "Plain", verbose=0, allow_writing_files=False)
        losses, accuracies = [], []
        for seed in range(3):
            if name in ("labels", "binary"):
                model = CatBoostClassifier(**settings, random_seed=seed).fit(train, seen[name])
                losses.append(log_loss(unseen[name], model.predict_proba(test)))
                accuracies.append(model.score(test, unseen[name]))
            else:
                model = CatBoostRegressor(**settings, random_seed=seed, cat_features=[5, 6] if name == "mixed" else None).fit(train, seen[name])
                losses.append(np.sqrt(np.mean((model.predict(test) - unseen[name]) ** 2)))
        boost.append({"y": name, "ordered": ordered, "loss": np.mean(losses), "accuracy": np.mean(accuracies or [0.0])})

write(
    __file__,
    ["scikit-learn", "scipy", "numpy", "catboost"],
    axis=axis,
    x=x,
    preprocessing=preprocessing,
    shapes={"tall": estimators(40, 10), "wide": estimators(16, 30)},
    seen=seen,
    unseen=unseen,
    cart=cart,
    boost=boost,
)
