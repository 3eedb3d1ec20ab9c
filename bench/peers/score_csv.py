"""Scores a table of spectra with SNV, Savitzky-Golay and PLS-DA: score_csv.py pandas|polars MODEL TABLE OUT."""

import sys

import numpy as np


def probabilities(x, weights, offsets):
    # The filter is folded into the weights, and SNV's division is left to the three scores.
    x -= x.mean(1, keepdims=True)
    scores = x @ weights.T / np.sqrt(np.einsum("ij,ij->i", x, x) / (x.shape[1] - 1))[:, None] + offsets
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def answers(ids, x, model):
    p = probabilities(x, model["weights"].reshape(len(model["offsets"]), -1), model["offsets"])
    return {"id": ids, "prediction": p.argmax(1), **{f"p_{grade}": column for grade, column in enumerate(p.T)}}


def with_pandas(model, table, out):
    import pandas as pd

    frame = pd.read_csv(table, index_col="id", na_filter=False)
    pd.DataFrame(answers(frame.index, frame.to_numpy(copy=True), model)).to_csv(out, index=False)


def with_polars(model, table, out):
    import polars as pl

    frame = pl.read_csv(table)
    pl.DataFrame(answers(frame["id"], frame.drop("id").to_numpy(writable=True), model)).write_csv(out)


def main(library, model, table, out):
    from safetensors.numpy import load_file

    {"pandas": with_pandas, "polars": with_polars}[library](load_file(model), table, out)


main(*sys.argv[1:])
