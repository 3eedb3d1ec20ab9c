import numpy as np
from fixture import random, write
from scipy.linalg import fractional_matrix_power
from scipy.stats import spearmanr
from sklearn import metrics
from sklearn.feature_selection import RFE
from sklearn.preprocessing import PowerTransformer, StandardScaler
from sklearn.svm import SVC, SVR

labels = random.choice(3, 60, p=[0.5, 0.3, 0.2])
x = (random.normal(size=(60, 23)) + 0.6 * labels[:, None] * random.normal(size=23)).round(3)
numbers = (x[:, 0] - x[:, 5] ** 2 / 3 + 0.3 * random.normal(size=60)).round(3)
test = random.normal(size=(8, 23)).round(3)

machines = []
for kernel in ({"kernel": "linear"}, {"gamma": 0.03}):
    gamma = {"gamma": kernel["gamma"]} if "gamma" in kernel else {}
    for c, weights in [(0.02, [1, 1, 1]), (10, [1, 1, 1]), (0.5, [0.5, 1, 3])]:
        model = SVC(C=c, tol=1e-9, class_weight=dict(enumerate(weights)), decision_function_shape="ovo", **kernel).fit(x, labels)
        machines.append({"y": "labels", "options": {"c": c, "classWeights": weights, **gamma}, "expected": model.decision_function(test)})
    for c, epsilon in [(0.1, 0.1), (5, 0.3), (1, 0)]:
        model = SVR(C=c, epsilon=epsilon, tol=1e-9, **kernel).fit(x, numbers)
        machines.append({"y": "numbers", "options": {"c": c, "epsilon": epsilon, **gamma}, "expected": model.predict(test)})

rfe = {
    name: RFE(model(kernel="linear", tol=1e-9), n_features_to_select=5, step=5).fit(x, y).get_support(True)
    for name, model, y in [("labels", SVC, labels), ("numbers", SVR, numbers)]
}


def many(rows):
    """Six columns and a noisy signal. The test repeats this generator, so that the fixture need not hold them."""
    draws = np.array([pow(48271, index + 1, 2**31 - 1) / 2**30 - 1 for index in range(7 * rows)]).reshape(rows, 7)
    return draws[:, :6], draws[:, 0] + draws[:, 1] * draws[:, 2] + 0.5 * draws[:, 3] + 0.4 * draws[:, 6]


many_x, signal = many(1820)
many_y = {"labels": np.digitize(signal, [-0.3, 0.3])[20:], "numbers": signal[20:]}
large = []
for name, c, gamma in [("labels", 5, 0.4), ("labels", 0.5, None), ("numbers", 2, 0.4), ("numbers", 0.2, None)]:
    settings = {"C": c, "tol": 1e-7, **({"gamma": gamma} if gamma else {"kernel": "linear"})}
    model = SVC(decision_function_shape="ovo", **settings) if name == "labels" else SVR(**settings)
    model.fit(many_x[20:], many_y[name])
    expected = (model.decision_function if name == "labels" else model.predict)(many_x[:20])
    large.append({"y": name, "options": {"c": c, **({"gamma": gamma} if gamma else {})}, "expected": expected})
large_rfe = RFE(SVC(kernel="linear", tol=1e-7), n_features_to_select=3).fit(many_x[20:], many_y["labels"]).get_support(True)

skewed = np.c_[np.exp(x[:, :2] / 2), -(x[:, 2] ** 2), x[:, 3]].round(3)
scaled = StandardScaler().fit_transform(skewed)
covariance = np.cov(x.T)
floor = 2 * np.trace(covariance) / 23
predicted = np.where(random.random(60) < 0.7, labels, random.choice(4, 60))
precision, recall, f1, _ = metrics.precision_recall_fscore_support(labels, predicted, average="macro", zero_division=0)

write(
    __file__,
    ["scikit-learn", "scipy"],
    x=x,
    labels=labels,
    numbers=numbers,
    test=test,
    machines=machines,
    rfe=rfe,
    large=large,
    largeRfe=large_rfe,
    rounded=x.round(1),
    spearman=spearmanr(x.round(1), labels).statistic[-1, :-1],
    skewed=skewed,
    standardized=scaled,
    deskewed=PowerTransformer(standardize=False).fit_transform(scaled),
    decorrelated=test @ fractional_matrix_power(np.eye(23) + covariance / floor, -0.5),
    predicted=predicted,
    classMetrics={"precision": precision, "recall": recall, "f1": f1, "mcc": metrics.matthews_corrcoef(labels, predicted)},
    numberMetrics={"rmse": metrics.root_mean_squared_error(numbers, x[:, 0]), "r2": metrics.r2_score(numbers, x[:, 0])},
)
