import type { z } from 'zod';
import { type ErrorCode, fail } from './errors.js';

/** Parses with zod, and words the first issue as an error that names the setting. */
export function checked<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  code: ErrorCode,
  subject: string,
): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = issue.path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  const got = ['string', 'number', 'boolean'].includes(typeof issue.input)
    ? ` (got ${JSON.stringify(issue.input)})`
    : '';
  const shape = (schema as unknown as Partial<z.ZodObject>).shape;
  const known =
    issue.code === 'unrecognized_keys' && !path && shape ? `; it takes ${Object.keys(shape).join(', ') || 'none'}` : '';
  return fail(code, `${subject}${path}: ${issue.message}${got}${known}`);
}
