import { load } from '../support/package.js';

export interface Backbone {
  name: string;
  /** On the Hugging Face hub. */
  repository: string;
  file: string;
  sha256: string;
  bytes: number;
  licence: string;
  architecture: 'resnet' | 'inverted-residual' | 'convnext' | 'vgg' | 'squeezenet';
  inputSize: number;
  features: number;
}

/** What every backbone's input is normalised by, for red, green and blue. */
export const IMAGENET = { mean: [0.485, 0.456, 0.406], deviation: [0.229, 0.224, 0.225] };

export const USUAL_SIZE = 224;
export const USUAL_BACKBONE = 'resnet18';

const catalogue: Record<string, Omit<Backbone, 'name'>> = load('./models/backbones.json');

export const BACKBONE_NAMES: string[] = Object.keys(catalogue);

export function isOwnFile(name: string): boolean {
  return /\.onnx$/i.test(name);
}

/** Case and punctuation do not count, so `EfficientNet_B2` is `efficientnet-b2`. */
export function catalogueName(given: string): string | undefined {
  const bare = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');
  return BACKBONE_NAMES.find((name) => bare(name) === bare(given));
}

export function hasInt8(name: string): boolean {
  return catalogue[name]?.architecture === 'resnet';
}

/** For one of `BACKBONE_NAMES`. */
export function backbone(name: string): Backbone {
  return { name, ...catalogue[name] };
}
