export interface TensorEntry {
  dtype: string;
  shape: number[];
  /** From the start of the data, which follows the header. */
  data_offsets: [number, number];
}

export interface SafetensorsHeader {
  metadata: Record<string, string>;
  tensors: Record<string, TensorEntry>;
  dataStart: number;
}

const TENSOR_TYPES = {
  F64: Float64Array,
  F32: Float32Array,
  U32: Uint32Array,
  I32: Int32Array,
  U8: Uint8Array,
} as const;

export type Tensor = Float64Array | Float32Array | Uint32Array | Int32Array | Uint8Array;

/** `bytes` need reach only as far as the header's end. Throws if that is not a header. */
export function readHeader(bytes: Uint8Array): SafetensorsHeader {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const dataStart = 8 + Number(buffer.readBigUInt64LE(0));
  if (dataStart > buffer.length) throw new RangeError('the header is longer than the file');
  const { __metadata__: metadata = {}, ...tensors } = JSON.parse(buffer.toString('utf8', 8, dataStart));
  return { metadata, tensors, dataStart };
}

/** A copy, since a view would need the caller's bytes to be aligned and to stay as they are. */
export function readTensor(bytes: Uint8Array, header: SafetensorsHeader, name: string): Tensor {
  const { dtype, data_offsets: offsets } = header.tensors[name];
  const copy = new Uint8Array(bytes.subarray(header.dataStart + offsets[0], header.dataStart + offsets[1]));
  return new TENSOR_TYPES[dtype as keyof typeof TENSOR_TYPES](copy.buffer);
}

export function writeSafetensors(metadata: Record<string, string>, tensors: Map<string, Tensor>): Buffer {
  // Widest elements first, which keeps every tensor aligned without gaps.
  const ordered = [...tensors].sort(([, a], [, b]) => b.BYTES_PER_ELEMENT - a.BYTES_PER_ELEMENT);
  let offset = 0;
  const entries = ordered.map(([name, tensor]): [string, TensorEntry] => {
    const [dtype] = Object.entries(TENSOR_TYPES).find(([, type]) => tensor instanceof type) as [string, unknown];
    offset += tensor.byteLength;
    return [name, { dtype, shape: [tensor.length], data_offsets: [offset - tensor.byteLength, offset] }];
  });
  const json = Buffer.from(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  const header = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, ' ');
  header.writeBigUInt64LE(BigInt(header.length - 8));
  json.copy(header, 8);
  return Buffer.concat([
    header,
    ...ordered.map(([, tensor]) => new Uint8Array(tensor.buffer, tensor.byteOffset, tensor.byteLength)),
  ]);
}
