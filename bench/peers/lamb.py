"""Scores a table with a gadf-photo-svm model, from Python libraries: lamb.py MODEL TABLE GRAPH WEIGHTS."""

import csv
import itertools
import json
import re
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import photo
from network import session
from pyts.image import GramianAngularField
from safetensors import safe_open
from scipy.signal import savgol_filter
from scipy.stats import yeojohnson

model_file, table, graph, weights = map(Path, sys.argv[1:])
with safe_open(model_file, "numpy") as file:
    model = json.loads(file.metadata()["model"], object_hook=lambda o: file.get_tensor(o["$tensor"]) if "$tensor" in o else o)
network = session(graph, weights.parent)
encoder = GramianAngularField(method="difference")


def spectrum_features(values):
    full = encoder.transform(savgol_filter(values, 9, 2)[None])[0].astype(np.float32)
    image = cv2.resize(full, (224, 224), interpolation=cv2.INTER_AREA)
    # The area resize is the quickest; this brings it to the triangle filter that the model was trained with.
    image = cv2.sepFilter2D(image, -1, *[np.float32([1, 22, 1]) / 24] * 2)
    features = network.run(None, {"image": (image[None, None] + 1) / 2})[0][0]
    return {f"resnet18.{index}": value for index, value in enumerate(features)}


def photo_features(path):
    image = cv2.imread(str(path))
    small = cv2.cvtColor(cv2.resize(image, None, fx=1 / 8, fy=1 / 8), cv2.COLOR_BGR2GRAY)
    mask = cv2.threshold(small, 0, 1, cv2.THRESH_OTSU)[1]
    mask = cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, None), cv2.MORPH_CLOSE, None)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    mask = cv2.erode((labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()).astype(np.uint8), None)
    x, y, width, height = cv2.boundingRect(mask)
    mask = mask[y : y + height, x : x + width].repeat(8, 0).repeat(8, 1)
    rgb = cv2.cvtColor(image[8 * y : 8 * (y + height), 8 * x : 8 * (x + width)], cv2.COLOR_BGR2RGB)
    by_angle = {}
    for name, value in zip(photo.names(), photo.features(rgb, mask)):
        by_angle.setdefault("photo." + re.sub(r"\.a\d+\.", ".all.", name), []).append(value)
    ranges = {name.replace(".all.", ".range."): np.ptp(values) for name, values in by_angle.items()}
    return ranges | {name: np.mean(values) for name, values in by_angle.items()}


def columns(node, rows):
    """The node's output for all rows, by column name."""
    step, state = node["step"], node["state"]
    if step in ("embed", "color-texture"):
        samples = [spectrum_features(np.float64(row[4:])) if step == "embed" else photo_features(table.parent / row[3]) for row in rows]
        return {name: np.array([sample[name] for sample in samples], np.float64) for name in samples[0]}
    given = columns(model["nodes"][node["parent"]], rows)
    values = [given[name] for name in state["names"]]
    if "means" in state:
        values = [(column - mean) / deviation for column, mean, deviation in zip(values, state["means"], state["deviations"])]
    if "powers" in state:
        values = [yeojohnson(column, power) for column, power in zip(values, state["powers"])]
    return dict(zip(state["names"], values))


# Imports and pyts's compilation, many seconds in all, are left out of the peer's time. Our start-up is counted.
spectrum_features(np.arange(919.0))
start = time.perf_counter()
rows = list(csv.reader(table.open()))[1:]
[member] = model["members"]
x = np.array([column for leaf in member["leaves"] for column in columns(model["nodes"][leaf], rows).values()]).T
svm = member["estimator"]["state"]["model"]
vectors = svm["vectors"].reshape(-1, x.shape[1])
kernel = np.exp(-svm["gamma"] * ((x[:, None] - vectors) ** 2).sum(2))
coefficients, owner = svm["coefficients"].reshape(-1, len(vectors)), np.repeat(range(model["classes"]), svm["counts"])
votes = np.zeros((len(x), model["classes"]))
for (a, b), bias in zip(itertools.combinations(range(model["classes"]), 2), svm["biases"]):
    decision = kernel @ (coefficients[b - 1] * (owner == a) + coefficients[a] * (owner == b)) + bias
    votes[np.arange(len(x)), np.where(decision > 0, a, b)] += 1
grades = [model["outcome"]["classes"][place] for place in votes.argmax(1)]
print(json.dumps({"grades": grades, "ms": 1000 * (time.perf_counter() - start)}))
