// Simulated inputs for the sweep. Each is written once, and found again by its name.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import sharp from 'sharp';
import { range } from '../../dist/support/lists.js';
import { writeCube } from '../../test/support/cubes.mjs';
import { simulatedSpectra } from '../simulated.mjs';

export const FOLDER = join(import.meta.dirname, '../work/sweep');

export function once(name, write) {
  const path = join(FOLDER, name);
  if (!existsSync(path)) write(path);
  return path;
}

const axisOf = (cols) => range(cols).map((band) => 900 + band / 4);
const csv = (lines) => `${lines.map((line) => line.join()).join('\n')}\n`;

/** A header, then rows of id, animal (three scans each), grade, fat and a spectrum. `gain` makes another instrument. */
function lines({ rows, cols, classes = 3, gain = 1 }) {
  const { x, y } = simulatedSpectra(rows, cols, classes);
  const line = (row) => {
    const values = x.data.subarray(row * cols, (row + 1) * cols);
    const fat = 100 * (values[cols >> 2] - values[cols >> 1]) ** 2 + 20 * values[cols >> 3];
    const shown = Array.from(values, (value) => Math.round(1e5 * gain * value) / 1e5);
    return [`s${row}`, `a${y[row]}x${Math.floor(row / classes / 3)}`, `g${y[row]}`, Number(fat.toFixed(4)), ...shown];
  };
  return [['id', 'animal', 'grade', 'fat', ...axisOf(cols)], ...range(rows).map(line)];
}

export const nameOf = ({ rows, cols, classes = 3, gain = 1 }) => `${rows}x${cols}-${classes}-${gain}`;

export const table = (shape) => once(`${nameOf(shape)}.csv`, (path) => writeFileSync(path, csv(lines(shape))));

/** The spectra, and their lab values in another order. */
export function joined(shape) {
  const part = (name, pick) =>
    once(`${nameOf(shape)}-${name}.csv`, (path) => writeFileSync(path, csv(pick(lines(shape)))));
  return [
    part('scans', (all) => all.map((line) => [line[0], ...line.slice(4)])),
    part('lab', ([header, ...rest]) => [header, ...rest.reverse()].map((line) => line.slice(0, 4))),
  ];
}

/** A two-column text file for each spectrum, in a subfolder for each grade. */
export function files(shape) {
  return once(`${nameOf(shape)}-files`, (folder) => {
    const [header, ...rest] = lines(shape);
    for (const [id, , grade, , ...values] of rest) {
      mkdirSync(join(folder, grade), { recursive: true });
      writeFileSync(join(folder, grade, `${id}.dpt`), csv(values.map((value, band) => [header[band + 4], value])));
    }
  });
}

function storedZip(entries) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const [bodies, index] = [[], []];
  for (const [name, text] of Object.entries(entries)) {
    const data = Buffer.from(text);
    const sizes = words(crc32(data), data.length, data.length, name.length);
    const header = Buffer.concat([Buffer.from([20, 0, 0, 0, 0, 0, 0, 0, 33, 0]), sizes]);
    const offset = words(Buffer.concat(bodies).length);
    index.push(words(0x02014b50), Buffer.from([20, 0]), header, Buffer.alloc(10), offset, Buffer.from(name));
    bodies.push(words(0x04034b50), header, Buffer.from(name), data);
  }
  const [body, directory] = [Buffer.concat(bodies), Buffer.concat(index)];
  const end = words(0x06054b50, 0, Object.keys(entries).length * 0x10001, directory.length, body.length);
  return Buffer.concat([body, directory, end, Buffer.alloc(2)]);
}

export function workbook(shape) {
  return once(`${nameOf(shape)}.xlsx`, (path) => {
    const cell = (value) =>
      typeof value === 'number' ? `<c><v>${value}</v></c>` : `<c t="inlineStr"><is><t>${value}</t></is></c>`;
    const rows = lines(shape).map((line, row) => `<row r="${row + 1}">${line.map(cell).join('')}</row>`);
    const schemas = 'http://schemas.openxmlformats.org';
    const [main, links] = [
      `xmlns="${schemas}/spreadsheetml/2006/main"`,
      `${schemas}/officeDocument/2006/relationships`,
    ];
    const link = (type, target) =>
      `<Relationships xmlns="${schemas}/package/2006/relationships"><Relationship Id="r1" Type="${links}/${type}" Target="${target}"/></Relationships>`;
    const parts = {
      '[Content_Types].xml': `<Types xmlns="${schemas}/package/2006/content-types"><Override PartName="/xl/workbook.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>`,
      '_rels/.rels': link('officeDocument', 'xl/workbook.xml'),
      'xl/_rels/workbook.xml.rels': link('worksheet', 'worksheets/sheet1.xml'),
      'xl/workbook.xml': `<workbook ${main} xmlns:r="${links}"><sheets><sheet name="scans" sheetId="1" r:id="r1"/></sheets></workbook>`,
      'xl/worksheets/sheet1.xml': `<worksheet ${main}><sheetData>${rows.join('')}</sheetData></worksheet>`,
    };
    writeFileSync(path, storedZip(parts));
  });
}

export function cube({ rows, cols }) {
  return once(`${rows}x${cols}.hdr`, (path) => {
    const { data } = simulatedSpectra(300, cols).x;
    writeCube(path, { samples: 200, lines: rows / 200, axis: axisOf(cols) }, (x, y) => {
      const row = (x + 7 * y) % 300;
      return data.subarray(row * cols, (row + 1) * cols);
    });
  });
}

/** A textured red disc on black. */
export function disc(pixels) {
  const side = Math.round(Math.sqrt(pixels));
  const rgb = new Uint8Array(3 * side * side);
  for (let at = 0; at < side * side; at++) {
    const inside = Math.hypot((at % side) / side - 0.5, at / side / side - 0.5) < 0.4;
    if (inside) rgb.set([150 + ((at * 7919) % 61), 60 + (at % 23), 70], 3 * at);
  }
  return { rgb, mask: new Uint8Array(side * side).fill(1), width: side, height: side };
}

const PHOTO = join(FOLDER, 'disc.jpg');
mkdirSync(FOLDER, { recursive: true });
const { rgb, width, height } = disc(1e6);
if (!existsSync(PHOTO)) await sharp(rgb, { raw: { width, height, channels: 3 } }).toFile(PHOTO);

export function photos({ rows }) {
  const all = [['id', 'photo'], ...range(rows).map((row) => [`s${row}`, PHOTO])];
  return once(`${rows}-photos.csv`, (path) => writeFileSync(path, csv(all)));
}
