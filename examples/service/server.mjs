// A grading service. Usage: node server.mjs MODEL.sgm, with HOST and PORT to listen elsewhere than 127.0.0.1:3000.
import { availableParallelism } from 'node:os';
import multipart from '@fastify/multipart';
import Fastify from 'fastify';
import { loadModel, SpectrogradeError, summarize } from 'spectrograde';
import { admission } from './admission.mjs';
import { sampleOf } from './sample.mjs';

const MEGABYTE = 2 ** 20;
const BAD_SAMPLE = ['INVALID_INPUT', 'MISSING_INPUT', 'AXIS_MISMATCH', 'BAD_SPECTRUM', 'BAD_PHOTO', 'BAD_CELL'];
const STATUS = { ...Object.fromEntries(BAD_SAMPLE.map((code) => [code, 422])), BUSY: 503, ABORTED: 499 };

// One core is left for the event loop.
const model = await loadModel(process.argv[2], { threads: Math.max(1, availableParallelism() - 1) });
const files = model.inputs.filter(({ kind }) => kind === 'photo').length;
let summary = summarize([]);

const app = Fastify({ bodyLimit: MEGABYTE, requestTimeout: 60_000 });
app.register(multipart, {
  attachFieldsToBody: 'keyValues',
  limits: { files, fileSize: 16 * MEGABYTE, fields: 1, fieldSize: MEGABYTE },
});

app.post('/predict', { onRequest: admission({ atOnce: 32, waiting: 400 }) }, async (request, reply) => {
  const abandoned = new AbortController();
  reply.raw.once('close', () => reply.sent || abandoned.abort());
  const result = await model.predict(sampleOf(model, request), { signal: abandoned.signal });
  summary = summarize([result], summary);
  return result;
});

app.get('/summary', async () => summary);

app.setErrorHandler(async (error, _, reply) => {
  const status = (error instanceof SpectrogradeError ? STATUS[error.code] : error.statusCode) ?? 500;
  if (status === 422) summary = summarize([{ status: 'error' }], summary);
  if (status === 500) console.error(error);
  if (status === 503) reply.header('retry-after', 1);
  return reply.code(status).send({ code: error.code, message: status === 500 ? 'the service failed' : error.message });
});

// A connection that was kept alive would hold up closing.
app.addHook('onSend', async (_, reply) => {
  if (!app.server.listening) reply.header('connection', 'close');
});
app.addHook('onClose', () => model.close());
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => app.close());

console.log(await app.listen({ host: process.env.HOST ?? '127.0.0.1', port: Number(process.env.PORT ?? 3000) }));
