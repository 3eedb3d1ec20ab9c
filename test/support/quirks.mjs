// Loaded before the CLI, to give it the troubles that the variable QUIRKS names.
import Module from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { Piscina } from 'piscina';
import { load } from '../../dist/support/package.js';

const { version, without, slowMs = 0, deadlyValue, hangsAt } = JSON.parse(process.env.QUIRKS);

if (version) load('./package.json').version = version;

const resolve = Module._resolveFilename;
Module._resolveFilename = (name, ...rest) => resolve.call(Module, name === without ? './absent' : name, ...rest);

const { run } = Piscina.prototype;
let batches = 0;
Piscina.prototype.run = async function (task) {
  console.error(`began batch ${++batches}`);
  await sleep(batches === hangsAt ? 1e9 : slowMs);
  if ([...task.input.frames.values()].some(({ data }) => data?.includes(deadlyValue)))
    process.kill(process.pid, 'SIGKILL');
  return run.call(this, task);
};
