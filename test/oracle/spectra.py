import numpy as np
from fixture import random, spectra, write
from PIL import Image
from pyts.image import GramianAngularField, MarkovTransitionField, RecurrencePlot
from scipy.signal import savgol_filter
from scipy.stats import chi2, zscore
from sklearn.decomposition import PCA

x = spectra(2, 61)
savgol = [
    {"window": w, "order": o, "derivative": d, "expected": savgol_filter(x, w, o, deriv=d, delta=2.5, mode="interp")}
    for w, o, d in [(9, 2, 0), (5, 2, 1), (15, 3, 2), (21, 6, 0), (61, 2, 1)]
]

ENCODERS = [
    ({"kind": "gasf"}, GramianAngularField(method="summation")),
    ({"kind": "gadf"}, GramianAngularField(method="difference")),
    ({"kind": "mtf"}, MarkovTransitionField(n_bins=8)),
    ({"kind": "recurrence"}, RecurrencePlot()),
    ({"kind": "recurrence", "threshold": 0.2137}, RecurrencePlot(threshold="distance", percentage=21.37)),
]
fields = []
for bands in (919, 100):
    spectrum = spectra(1, bands)
    cases = []
    for settings, encoder in ENCODERS:
        image = Image.fromarray(encoder.transform(spectrum)[0].astype(np.float32)).resize((224, 224), Image.BILINEAR)
        cases.append({"settings": settings, "everyNth": 149, "expected": np.array(image).ravel()[::149]})
    fields.append({"spectrum": spectrum[0], "cases": cases})

screens = []
for rows, bands in [(40, 12), (24, 40)]:
    screened = spectra(rows, bands)
    screened[3] += (0.4 * np.linspace(0, 1, bands) + 0.01 * random.normal(size=bands)).round(5)
    pca = PCA(0.99, svd_solver="full").fit(screened)
    distances = (pca.transform(screened) ** 2 / pca.explained_variance_).sum(1)
    screens.append({"x": screened, "components": pca.n_components_, "distances": distances, "limit": chi2.ppf(0.975, pca.n_components_)})

write(__file__, ["scipy", "pyts", "pillow", "scikit-learn"], x=x, savgol=savgol, snv=zscore(x, 1, ddof=1), fields=fields, screens=screens)
