// The .sgm file; docs/model-file.md describes it.
import { createHash } from 'node:crypto';
import { stepNamed } from '../steps/registry.js';
import { fail } from '../support/errors.js';
import {
  readHeader,
  readTensor,
  type SafetensorsHeader,
  type Tensor,
  writeSafetensors,
} from '../support/safetensors.js';
import type { ModelContent } from './fitted.js';

const FORMAT = 'spectrograde';
const VERSION = 1;
const BLANK_CHECKSUM = '0'.repeat(64);

/** The SHA-256 of the whole file with the checksum's own digits as zeros, and where those digits are. */
function checksumOf(file: Buffer, digits: string): { checksum: string; at: number } {
  const at = file.indexOf(digits);
  const hash = createHash('sha256').update(file.subarray(0, at)).update(BLANK_CHECKSUM);
  return { checksum: hash.update(file.subarray(at + BLANK_CHECKSUM.length)).digest('hex'), at };
}

export function encodeModel(content: ModelContent): Buffer {
  const tensors = new Map<string, Tensor>();
  const model = JSON.stringify(content, (_, value) => {
    if (!ArrayBuffer.isView(value)) return value;
    // Named by content, so that members of a blend store the training rows that they share once.
    const name = createHash('sha256')
      .update(value.constructor.name)
      .update(value as Tensor)
      .digest('hex')
      .slice(0, 32);
    tensors.set(name, value as Tensor);
    return { $tensor: name };
  });
  const file = writeSafetensors({ format: FORMAT, version: String(VERSION), checksum: BLANK_CHECKSUM, model }, tensors);
  const { checksum, at } = checksumOf(file, BLANK_CHECKSUM);
  file.write(checksum, at);
  return file;
}

/** `name` stands for the file in errors. */
export function decodeModel(bytes: Uint8Array, name: string): { content: ModelContent; checksum: string } {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const damaged = (): never =>
    fail(
      'BAD_MODEL',
      `${name} is damaged or is not a spectrograde model; copy it again from its source, or train it again`,
    );
  let header: SafetensorsHeader;
  let content: ModelContent;
  try {
    header = readHeader(file);
  } catch {
    return damaged();
  }
  const { format, version, checksum, model } = header.metadata ?? {};
  if (format !== FORMAT) damaged();
  if (Number(version) > VERSION)
    fail(
      'BAD_MODEL',
      `${name} has format version ${version}, newer than this release's ${VERSION}; upgrade spectrograde`,
    );
  if (typeof checksum !== 'string' || checksumOf(file, checksum).checksum !== checksum) damaged();
  let steps: string[];
  try {
    content = JSON.parse(model, (_, value) =>
      value?.$tensor === undefined ? value : readTensor(file, header, value.$tensor),
    );
    steps = [...content.nodes, ...content.members.map(({ estimator }) => estimator)].flatMap((node) =>
      'step' in node ? node.step : [],
    );
  } catch {
    return damaged();
  }
  const unknown = steps.find((step) => !stepNamed(step));
  if (unknown)
    fail(
      'BAD_MODEL',
      `${name} uses the step "${unknown}", which this release lacks; upgrade spectrograde to ${content.createdBy} or later`,
    );
  return { content, checksum };
}
