"""Shared by the scripts here. Each writes test/fixtures/<its name>.json from generated inputs: python spectra.py"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np

random = np.random.default_rng(0)


def spectra(rows, bands):
    """Smooth peaks with noise, rounded so that the fixture holds the input exactly."""
    peaks = np.exp(-(((np.linspace(0, 6, bands) - np.arange(6)[:, None] - 0.5) * 1.4) ** 2))
    depths = 0.4 + 0.1 * np.sin(2 * np.arange(6)) + 0.06 * random.normal(size=(rows, 6))
    return (depths @ peaks + 0.005 * random.normal(size=(rows, bands))).round(5)


def patterned(count, salt):
    """Noise from -1 to 1 that the tests can make too, so that the fixture need not hold it."""
    index = np.arange(count, dtype=np.int64)
    return (index * index * 7919 + index * 104729 + salt * 15485863) % 65521 / 32760 - 1


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, np.ndarray)):
        return [plain(item) for item in value]
    if isinstance(value, (float, np.floating)):
        return float(f"{value:.7g}" if isinstance(value, np.float32) else f"{value:.11g}")
    return value.item() if isinstance(value, np.generic) else value


def write(script, libraries, **values):
    content = {"oracle": {library: version(library) for library in libraries}, **plain(values)}
    path = Path(script).parent.parent / "fixtures" / f"{Path(script).stem}.json"
    path.write_text(json.dumps(content, separators=(",", ":")) + "\n")
