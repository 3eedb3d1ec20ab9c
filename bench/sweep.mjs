// Times every command and public function at two sizes, ten times apart, beside Python, and flags what is slower or
// grows faster than its job needs. Times are processor time on one thread. Unlike run.mjs, it compares no results.
// Usage: node bench/sweep.mjs [PATTERN OF "NAME / SHAPE"]
import { installPeers } from './peer.mjs';
import { callCases, endPeer } from './sweep/calls.mjs';
import { commandCases } from './sweep/commands.mjs';

/** The small size, and the side that grows tenfold. A case names one as `tall`, or `tall^2` if its job is quadratic. */
const SHAPES = {
  rows: [{ rows: 200, cols: 900 }, 'rows'],
  tall: [{ rows: 2000, cols: 30 }, 'rows'],
  narrow: [{ rows: 800, cols: 30 }, 'rows'],
  wide: [{ rows: 200, cols: 800 }, 'cols'],
  classes: [{ rows: 1200, cols: 100, classes: 4 }, 'classes'],
  files: [{ rows: 500, cols: 200 }, 'rows'],
  standards: [{ rows: 20, cols: 900 }, 'rows'],
  bands: [{ rows: 20, cols: 800 }, 'cols'],
  pixels: [{ rows: 40_000, cols: 30 }, 'rows'],
  photos: [{ rows: 10 }, 'rows'],
  photo: [{ rows: 400_000 }, 'rows'],
};
/** Caches and sorting make even linear work a little dearer at the larger size. */
const SLACK = 0.3;
/** Below this, growth shows only which cache the input fits in. */
const LEAST_MS = 50;
/** A peer is stopped once it has taken this much longer than us. */
const PEER_LIMIT = { times: 4, ms: 1000 };
const CLOSE = { ratio: 1.6, turns: 3 };

const pattern = new RegExp(process.argv[2] ?? '');
const print = (name, ...cells) => console.log(name.padEnd(36) + cells.map((cell) => cell.padStart(10)).join(''));
const short = (value) => String(Number(value.toPrecision(3)));

const ratio = (ms, peer) => (peer ? `${peer.finished ? '' : '>'}${short(peer.ms / ms)}x` : '');

/** A close result is each side's quickest of several turns, since the machine's speed drifts by more than that. */
async function compared(time, timePeer, shape) {
  let best;
  for (let turn = 0; turn < CLOSE.turns; turn++) {
    const ms = await time(shape);
    const peer = await timePeer(shape, Math.ceil(PEER_LIMIT.times * ms + PEER_LIMIT.ms));
    best = { ms: Math.min(ms, best?.ms ?? ms), peer: best?.peer.ms < peer?.ms ? best.peer : peer };
    if (!(peer?.ms < CLOSE.ratio * ms && ms < CLOSE.ratio * peer.ms)) break;
  }
  return best;
}

installPeers();
print('work / shape', 'small ms', 'large ms', 'power', 'small', 'large');
for (const { name, shapes, time, timePeer } of [...callCases, ...commandCases]) {
  for (const [kind, power = 1] of shapes.split(' ').map((shape) => shape.split('^'))) {
    if (!pattern.test(`${name} / ${kind}`)) continue;
    const [shape, side] = SHAPES[kind];
    const runs = [];
    for (const sized of [shape, { ...shape, [side]: 10 * shape[side] }]) {
      runs.push(await compared(time, timePeer, sized));
    }
    const [small, large] = runs.map(({ ms }) => ms);
    const growth = Math.log10(large / small);
    const flags = [
      large > LEAST_MS && !(growth <= Number(power) + SLACK) ? 'STEEP' : '',
      runs.some(({ ms, peer }) => peer?.ms < ms) ? 'SLOWER' : '',
    ].filter(Boolean);
    const ratios = runs.map(({ ms, peer }) => ratio(ms, peer));
    print(`${name} / ${kind}`, short(small), short(large), growth.toFixed(2), ...ratios, ...flags);
    if (flags.length > 0) process.exitCode = 1;
  }
}
endPeer();
