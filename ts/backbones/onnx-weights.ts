// Finds the weights inside an ONNX file, so that a graph of ours can point at them.
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import type { SafetensorsHeader, TensorEntry } from '../support/safetensors.js';

const FIELD = { graph: 7, initializer: 5, dims: 1, floatData: 4, name: 8, rawData: 9, externalData: 13 };

/** A message's whole numbers and nested bytes, by field number. The bytes are views of `bytes`. */
function fieldsOf(bytes: Uint8Array): (number: number) => (number | Uint8Array)[] {
  const reader = new BinaryReader(bytes);
  const fields: [number, number | Uint8Array][] = [];
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (type === WireType.Varint) fields.push([number, Number(reader.int64())]);
    else fields.push([number, type === WireType.LengthDelimited ? reader.bytes() : reader.skip(type, number)]);
  }
  return (wanted) => fields.filter(([number]) => number === wanted).map(([, value]) => value);
}

/** `external` says that some lie in another file. Throws if `file` is not ONNX. */
export function onnxWeights(file: Uint8Array): SafetensorsHeader & { external: boolean } {
  const graph = fieldsOf(fieldsOf(file)(FIELD.graph)[0] as Uint8Array);
  const initializers = (graph(FIELD.initializer) as Uint8Array[]).map(fieldsOf);
  const tensors = initializers.flatMap((field): [string, TensorEntry][] => {
    const [name, data] = [field(FIELD.name)[0], field(FIELD.rawData)[0] ?? field(FIELD.floatData)[0]] as Uint8Array[];
    if (!data) return [];
    const start = data.byteOffset - file.byteOffset;
    const shape = field(FIELD.dims) as number[];
    return [[Buffer.from(name).toString(), { dtype: 'F32', shape, data_offsets: [start, start + data.length] }]];
  });
  const external = initializers.some((field) => field(FIELD.externalData).length > 0);
  return { metadata: {}, tensors: Object.fromEntries(tensors), dataStart: 0, external };
}
