/** Stable across releases; docs/api.md says what each means. */
export type ErrorCode =
  | 'INVALID_OPTION'
  | 'INVALID_RECIPE'
  | 'INVALID_INPUT'
  | 'UNREADABLE_FILE'
  | 'WRITE_FAILED'
  | 'BAD_TABLE'
  | 'MISSING_COLUMN'
  | 'BAD_CELL'
  | 'UNMATCHED_ID'
  | 'MISSING_INPUT'
  | 'AXIS_MISMATCH'
  | 'BAD_SPECTRUM'
  | 'BAD_PHOTO'
  | 'BAD_TARGET'
  | 'TOO_FEW_ROWS'
  | 'BAD_MODEL'
  | 'MODEL_CLOSED'
  | 'ABORTED'
  | 'BUSY'
  | 'DIVERGED'
  | 'BAD_BACKBONE'
  | 'BAD_CUBE'
  | 'WEIGHTS_UNAVAILABLE'
  | 'DEVICE_UNAVAILABLE'
  | 'QUEUE_UNAVAILABLE'
  | 'NO_BINARY'
  | 'INTERNAL';

/** An error as plain data, which can cross threads and sit in a row. */
export interface Fault {
  code: ErrorCode;
  message: string;
}

export class SpectrogradeError extends Error {
  override readonly name: string = 'SpectrogradeError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function fail(code: ErrorCode, message: string): never {
  throw new SpectrogradeError(code, message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function faultOf(error: unknown): Fault {
  return { code: error instanceof SpectrogradeError ? error.code : 'INTERNAL', message: messageOf(error) };
}

export function faultAt(place: string, { code, message }: Fault): Fault {
  return { code, message: place ? `${place}: ${message}` : message };
}

export function raise({ code, message }: Fault): never {
  return fail(code, message);
}

/** Runs `work`, and starts the message of its error with `place`. */
export function within<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    return raise(faultAt(place, faultOf(error)));
  }
}

/** The outcome of work whose failure must not stop other work. */
export type Attempt<Value> = { value: Value } | { fault: Fault };

export function valueOrRaise<Value>(attempt: Attempt<Value>): Value {
  return 'fault' in attempt ? raise(attempt.fault) : attempt.value;
}

export async function attempt<Value>(work: () => Value | Promise<Value>): Promise<Attempt<Value>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { fault: faultOf(error) };
  }
}
