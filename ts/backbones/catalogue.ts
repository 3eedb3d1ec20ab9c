import { fail } from '../support/errors.js';
import { load } from '../support/package.js';

export interface Backbone {
  name: string;
  /** On the Hugging Face hub. */
  repository: string;
  file: string;
  sha256: string;
  bytes: number;
  licence: string;
  architecture: 'resnet';
  inputSize: number;
  features: number;
  mean: number[];
  deviation: number[];
}

const catalogue: Record<string, Omit<Backbone, 'name'>> = load('./models/backbones.json');

export const BACKBONE_NAMES: string[] = Object.keys(catalogue);

export function backbone(name: string): Backbone {
  if (!BACKBONE_NAMES.includes(name))
    fail('INVALID_OPTION', `there is no backbone "${name}"; this release has ${BACKBONE_NAMES.join(', ')}`);
  return { name, ...catalogue[name] };
}
