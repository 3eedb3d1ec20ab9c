import { describeInput } from '../data/dataset.js';
import { decodeModel } from '../model/file.js';
import { readBytes } from '../support/files.js';
import { listed } from '../support/text.js';
import { figureOf } from '../training/metrics.js';
import { describeMethod } from '../transfer/corrections.js';
import type { Inspection } from './inspection.js';

export async function inspectModel(path: string): Promise<Inspection> {
  const {
    inputs,
    outcome,
    recipe,
    validation,
    createdBy,
    roles,
    domains,
    transfers = [],
  } = decodeModel(await readBytes(path), path).content;
  const { name: target, task, classes } = outcome;
  const notes = [
    `predicts "${target}": ${task === 'classify' ? listed(classes, 20) : 'a number'}`,
    ...inputs.map(describeInput),
    `trained by spectrograde ${createdBy}${recipe.name ? ` with the recipe "${recipe.name}"` : ''}`,
    ...transfers.map(
      (own) =>
        `"${own.input}" was carried to another instrument by ${describeMethod(own)}, from ${own.standards} standards`,
    ),
  ];
  if (roles.specimen?.length) notes.push(`gives one result for each ${roles.specimen.join(' and ')}`);
  const warnings = inputs.flatMap((spec) =>
    spec.kind === 'spectrum' && !spec.scale
      ? `it has no record of the scale of "${spec.name}", so it cannot tell percent from fractions; train it again`
      : [],
  );
  if (!domains) warnings.push('it has no outlier limits and never says "uncertain"; train it again');
  if (validation) {
    const isClasses = 'accuracy' in validation;
    const [figure, { baseline, scheme }] = [figureOf(validation), validation];
    notes.push(`${isClasses ? 'accuracy' : 'RMSE'} ${figure.toPrecision(3)} by ${scheme}`);
    if (isClasses ? figure <= baseline : figure >= baseline) warnings.push('it did no better than a constant answer');
  } else warnings.push('it was not validated');
  return {
    kind: 'model',
    format: 'spectrograde',
    target,
    task,
    classes,
    inputs,
    recipe,
    validation,
    transfers,
    notes,
    warnings,
  };
}
