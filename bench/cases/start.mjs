import { quantile, range } from '../../dist/support/lists.js';
import { CLI, timeProcess } from '../measure.mjs';

export const startCases = [['--help'], ['train', '--help']].map((args) => ({
  name: `start of spectrograde ${args.join(' ')}`,
  run() {
    const ms = (...args) => timeProcess([process.execPath, ...args]).ms;
    const ratios = range(21).map(() => ms(CLI, ...args) / ms('-e', ''));
    return [{ what: `${args.join(' ')}: its time over bare Node's`, value: quantile(ratios, 0.5), limit: 2 }];
  },
}));
