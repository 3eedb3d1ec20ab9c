// Times every command and public function at two sizes, ten times apart, and flags what grows faster than its job needs.
// Times are processor time on one thread. Usage: node bench/sweep.mjs [PATTERN OF "NAME / SHAPE"]
import { callCases } from './sweep/calls.mjs';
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

const pattern = new RegExp(process.argv[2] ?? '');
const print = (name, ...cells) => console.log(name.padEnd(36) + cells.map((cell) => cell.padStart(10)).join(''));
const short = (value) => String(Number(value.toPrecision(3)));

print('work / shape', 'small ms', 'large ms', 'power');
for (const { name, shapes, time } of [...callCases, ...commandCases]) {
  for (const [kind, power = 1] of shapes.split(' ').map((shape) => shape.split('^'))) {
    if (!pattern.test(`${name} / ${kind}`)) continue;
    const [shape, side] = SHAPES[kind];
    const [small, large] = [await time(shape), await time({ ...shape, [side]: 10 * shape[side] })];
    const growth = Math.log10(large / small);
    const steep = large > LEAST_MS && !(growth <= Number(power) + SLACK);
    print(`${name} / ${kind}`, short(small), short(large), growth.toFixed(2), steep ? 'STEEP' : '');
    if (steep) process.exitCode = 1;
  }
}
