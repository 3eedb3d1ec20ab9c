// A worker's part of a transfer: what the model makes of the standards.
import type { Table } from '../data/frame.js';
import { inputTable, type SpectrumSpec } from '../data/inputs.js';
import { scoresOf } from '../explain/game.js';
import { type Matrix, rowOf, takeRows } from '../kernels/matrix.js';
import { decodeModel } from '../model/file.js';
import { inputOf, NodeValues } from '../model/node-values.js';
import { planScoring } from '../model/scoring.js';
import type { RowFaults } from '../steps/step.js';
import { type Correction, corrected } from '../steps/transfer.js';
import { placesByKey, range, sameItems } from '../support/lists.js';
import { fitCorrection, type Method } from './corrections.js';
import { fitFilter } from './filter.js';
import type { Pairs } from './standards.js';

/** Up to this many standards, each is held out alone. */
const MOST_FOLDS = 20;

export interface Request {
  file: Uint8Array;
  input: string;
}

export interface Seen {
  /** For each row, its class probabilities or its number. */
  answers: Float64Array;
  faults: RowFaults;
  /** The table that is checked for outliers. */
  checked?: Table;
}

/** The model's other inputs, which the standards lack, are those of its background rows. */
export async function seeSpectra({ file, input, spectra }: Request & { spectra: Matrix }): Promise<Seen> {
  const { content } = decodeModel(file, 'the model');
  const model = { ...content, ...planScoring(content) };
  const others = (model.background ?? []).filter(({ node }) => inputOf(model, node).name !== input);
  const background = NodeValues.ofBackground(model, others);
  const spec = model.inputs.find(({ name }) => name === input) as SpectrumSpec;
  const known = new Map([
    [model.nodes.findIndex((node) => 'input' in node && node.input === input), inputTable(spec, spectra.data)],
  ]);
  for (const { node } of others) {
    const table = await background.at(node);
    known.set(
      node,
      takeRows(
        table,
        range(spectra.rows).map((row) => Math.floor((row * table.rows) / spectra.rows)),
      ),
    );
  }
  const values = new NodeValues(model.nodes, known);
  const answers = await scoresOf({ model, score: 'probability' }, values);
  const domain = model.domains?.find((own) => own.input === input);
  return { answers, faults: values.faults, checked: domain && (await values.at(domain.node)) };
}

/**
 * The correction from all the standards, and each one as seen through a correction from the others. `training` are
 * spectra for the filter, if there is to be one.
 */
export async function tryMethod({
  method,
  pairs: { from, to, standards },
  training,
  ...request
}: Request & { method: Method; pairs: Pairs; training?: Matrix }): Promise<Seen & { correction: Correction }> {
  const without = (test: number[]): Correction => {
    const rows = range(to.rows).filter((row) => !test.includes(row));
    const [given, wanted] = [takeRows(to, rows), takeRows(from, rows)];
    const correction = fitCorrection(method, given, wanted);
    if (!training) return correction;
    const left = { ...given, data: corrected(given, correction).map((value, cell) => value - wanted.data[cell]) };
    // Standards are often training samples too, and the filter spares those that it has seen.
    const others = range(training.rows).filter(
      (own) => !test.some((row) => sameItems(rowOf(training, own), rowOf(from, row))),
    );
    return { ...correction, filter: fitFilter(left, takeRows(training, others)) };
  };
  const spectra = { ...to, data: new Float64Array(to.data.length) };
  for (const test of placesByKey(standards.map((standard) => standard % MOST_FOLDS))) {
    const correction = without(test);
    for (const row of test) rowOf(spectra, row).set(corrected(takeRows(to, [row]), correction));
  }
  return { ...(await seeSpectra({ ...request, spectra })), correction: without([]) };
}
