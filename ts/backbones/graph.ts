// Writes ONNX graphs. Weights are not copied: the graph points at their bytes in the downloaded file.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import type { SafetensorsHeader } from '../support/safetensors.js';

const IR_VERSION = 9;
const OPSET = 20;
export const ELEMENT = { float: 1, uint8: 2, int8: 3, int32: 6, int64: 7 };
const EXTERNAL = 1;
const ATTRIBUTE_FLOAT = 1;
const ATTRIBUTE_INT = 2;
const ATTRIBUTE_INTS = 7;

/** A field number of onnx.proto, and a number, a text or a nested message. */
type Field = [number, number | string | Uint8Array];

function message(...fields: Field[]): Uint8Array {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) {
    if (Number.isInteger(value)) writer.tag(number, WireType.Varint).int64(value as number);
    else if (typeof value === 'number') writer.tag(number, WireType.Bit32).float(value);
    else if (typeof value === 'string') writer.tag(number, WireType.LengthDelimited).string(value);
    else writer.tag(number, WireType.LengthDelimited).bytes(value);
  }
  return writer.finish();
}

function repeated(number: number, values: readonly Field[1][]): Field[] {
  return values.map((value) => [number, value]);
}

function valueInfo(name: string, shape: number[]): Uint8Array {
  const dimensions = repeated(
    1,
    shape.map((size) => message(size < 0 ? [2, 'any'] : [1, size])),
  );
  return message([1, name], [2, message([1, message([1, ELEMENT.float], [2, message(...dimensions)])])]);
}

export class GraphBuilder {
  readonly #header: SafetensorsHeader;
  readonly #file: string;
  readonly #nodes: Uint8Array[] = [];
  readonly #initializers: Uint8Array[] = [];

  constructor(header: SafetensorsHeader, file: string) {
    this.#header = header;
    this.#file = file;
  }

  has(weight: string): boolean {
    return weight in this.#header.tensors;
  }

  shapeOf(weight: string): number[] {
    return this.#header.tensors[weight].shape;
  }

  weight(name: string, shape: number[] = this.shapeOf(name)): string {
    const { data_offsets: offsets } = this.#header.tensors[name];
    const place = {
      location: this.#file,
      offset: this.#header.dataStart + offsets[0],
      length: offsets[1] - offsets[0],
    };
    const entries = Object.entries(place).map(([key, value]) => message([1, key], [2, String(value)]));
    this.#initializers.push(
      message(...repeated(1, shape), [2, ELEMENT.float], [8, name], ...repeated(13, entries), [14, EXTERNAL]),
    );
    return name;
  }

  constant(values: number[], shape: number[], name?: string): string {
    return this.#stored(Float32Array.from(values), ELEMENT.float, shape, name);
  }

  integers(values: number[]): string {
    return this.#stored(BigInt64Array.from(values, BigInt), ELEMENT.int64, [values.length]);
  }

  #stored(
    { buffer }: ArrayBufferView,
    type: number,
    shape: number[],
    name: string = `constant${this.#initializers.length}`,
  ): string {
    this.#initializers.push(message(...repeated(1, shape), [2, type], [8, name], [9, new Uint8Array(buffer)]));
    return name;
  }

  reshape(values: string, shape: number[]): string {
    return this.node('Reshape', [values, this.integers(shape)]);
  }

  /** Adds an operator, which may be `domain:name`, and returns the name of its output. */
  node(operator: string, inputs: string[], attributes: Record<string, number | number[]> = {}): string {
    const [name, domain = ''] = operator.split(':').reverse();
    const output = `${operator}${this.#nodes.length}`;
    const encoded = Object.entries(attributes).map(([key, value]) => {
      if (Array.isArray(value)) return message([1, key], ...repeated(8, value), [20, ATTRIBUTE_INTS]);
      const [field, type] = Number.isInteger(value) ? [3, ATTRIBUTE_INT] : [2, ATTRIBUTE_FLOAT];
      return message([1, key], [field, value], [20, type]);
    });
    this.#nodes.push(message(...repeated(1, inputs), [2, output], [4, name], ...repeated(5, encoded), [7, domain]));
    return output;
  }

  finish(input: string, inputShape: number[], output: string, outputShape: number[]): Uint8Array {
    const graph = message(
      ...repeated(1, this.#nodes),
      [2, 'backbone'],
      ...repeated(5, this.#initializers),
      [11, valueInfo(input, inputShape)],
      [12, valueInfo(output, outputShape)],
    );
    return message([1, IR_VERSION], [7, graph], [8, message([2, OPSET])], [8, message([1, 'com.microsoft'], [2, 1])]);
  }
}
