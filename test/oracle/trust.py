"""Outlier distances and limits, conformal bounds, and the corrections of a transfer."""

import numpy as np
from fixture import random, spectra, write
from scipy.stats import norm, t
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

x, new = spectra(24, 32), spectra(5, 32)
scaler = StandardScaler().fit(x)
pca = PCA(4, svd_solver="full").fit(scaler.transform(x))
scaled = scaler.transform(new)
scores = pca.transform(scaled)
distances = np.c_[(scores**2 / pca.explained_variance_).sum(1), ((scaled - pca.inverse_transform(scores)) ** 2).sum(1)]


def limit(values):
    roots, n = np.cbrt(values), len(values)
    middle = np.quantile(roots, 0.5, method="inverted_cdf")
    deviation = np.sqrt(2 * (np.maximum(roots - middle, 0) ** 2).mean())
    return max(values.max(), (middle + t.ppf(0.999, n - 1) * np.sqrt(1 + 1 / n) * deviation) ** 3)


held_out = np.c_[random.chisquare(4, 25), random.chisquare(20, 25)].round(4)
errors = random.normal(size=40).round(4)
margins = [{"count": n, "margin": np.sort(abs(errors[:n]))[-(-9 * (n + 1) // 10) - 1]} for n in (9, 19, 25, 40)]
margins.append({"count": 5, "margin": max(abs(errors[:5]).max(), t.ppf(0.95, 5) * np.sqrt((errors[:5] ** 2).mean()))})

wanted, bands = spectra(8, 32), np.arange(32)


def on_second(rows):
    shifted = np.array([np.interp(bands + 0.6, bands, row) for row in rows])
    return (1.2 * shifted + 0.05 + 0.003 * random.normal(size=rows.shape)).round(5)


given, unseen = on_second(wanted), on_second(new)
centred = given - given.mean(0)
slope = np.polyfit(centred.ravel(), (wanted - wanted.mean(0)).ravel(), 1)[0]


def windows(window, pool, ridge):
    def near(rows, band):
        return rows[:, np.clip(band + np.arange(window) - window // 2, 0, 31)]

    rest, out = wanted - wanted.mean(0) - slope * centred, wanted.mean(0) + slope * (unseen - given.mean(0))
    for band in bands:
        pooled = bands[abs(bands - band) <= pool]
        design = np.vstack([near(centred, own) for own in pooled])
        fit = Ridge(ridge * (design**2).sum() / window, fit_intercept=False).fit(design, rest[:, pooled].T.ravel())
        out[:, band] += fit.predict(near(unseen - given.mean(0), band))
    return out


offset = (wanted - given).mean(0)
corrections = [
    {"method": {"method": "offset"}, "expected": unseen + offset},
    {"method": {"method": "slope-bias"}, "expected": wanted.mean(0) + slope * (unseen - given.mean(0))},
    *(
        {"method": {"method": "pds", "window": window, "pool": pool, "ridge": ridge}, "expected": windows(window, pool, ridge)}
        for window, pool, ridge in [(1, 0, 1e-6), (5, 0, 1e-2), (5, 4, 1e-4), (15, 4, 1e-6)]
    ),
]


def slopes(rows):
    return np.array([np.correlate(row, np.arange(-5, 6), "valid") for row in rows])


# The filter is the ridge regression that gives each difference from its slopes, and nothing from a training row's.
left = given + offset - wanted
differences = PCA(4, svd_solver="full").fit(left)
noise = differences.components_ * np.sqrt(differences.explained_variance_)[:, None]
spread = (x - x.mean(0)) / np.sqrt(len(x))
wiener = Ridge(0.05 * (slopes(noise) ** 2).sum(), fit_intercept=False)
wiener.fit(slopes(np.vstack([noise, spread])), np.vstack([noise, 0 * spread]))

write(
    __file__,
    ["numpy", "scipy", "scikit-learn"],
    x=x,
    new=new,
    distances=distances,
    heldOut=held_out,
    limits=[limit(column) for column in held_out.T],
    student=[{"z": norm.ppf(p), "freedom": n, "t": t.ppf(p, n)} for p, n in [(0.95, 3), (0.95, 8), (0.9975, 9), (0.9995, 30)]],
    errors=errors,
    margins=margins,
    wanted=wanted,
    given=given,
    unseen=unseen,
    corrections=corrections,
    left=left,
    filtered=unseen + offset - wiener.predict(slopes(unseen + offset - x.mean(0))),
)
