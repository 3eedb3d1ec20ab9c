// A simulated study of meat freshness: each sample has a spectrum and a photo, and each tells part of its grade.
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Size } from '../data/photo/geometry.js';
import { loadSharp } from '../data/photo/sharp.js';
import { csvLine } from '../support/csv-text.js';
import { writeWhole } from '../support/files.js';
import { range } from '../support/lists.js';
import { normal, type Random, seeded } from '../support/random.js';

export const GRADES: string[] = ['fresh', 'sub-fresh', 'spoiled'];

export interface StudyDesign {
  animals: number;
  bands: number;
  photo: Size;
  /** The subject's share of the frame. */
  subject: number;
  seed: number;
}

function spectrumAt(axis: number[], age: number, random: Random): string[] {
  const peak = (band: number, centre: number, width: number): number => Math.exp(-(((band - centre) / width) ** 2));
  const [gain, water, pigment] = [1 + 0.08 * normal(random), 0.2 + 0.01 * normal(random), age + 0.25 * normal(random)];
  return axis.map((band) => {
    const absorbed =
      (0.3 - 0.04 * pigment) * peak(band, 560, 40) +
      0.05 * pigment * peak(band, 635, 22) +
      0.06 * peak(band, 760, 25) +
      water * peak(band, 975, 45);
    return (gain * (0.65 - 0.4 * peak(band, 420, 70) - absorbed) + 0.002 * normal(random)).toFixed(5);
  });
}

/** A marbled oval on a dark card, browner and rougher with age. */
function photoAt({ photo: { width, height }, subject }: StudyDesign, age: number, random: Random): Promise<Buffer> {
  const look = age + 0.25 * normal(random);
  const color = [178 - 20 * look, 58 + 12 * look, 62 + 4 * look];
  const radius = Math.sqrt((subject * width * height) / Math.PI);
  const [centreX, centreY] = [width, height].map((side) => side * (0.5 + 0.1 * (random() - 0.5)));
  const [phase, grain] = [6 * random(), 16 + 5 * look];
  const rgb = Buffer.alloc(width * height * 3);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 3) {
      const [across, down] = [(x - centreX) / radius / 1.2, ((y - centreY) / radius) * 1.2];
      const noise = random() - 0.5;
      const inside = across * across + down * down < 1;
      const fat = inside ? 60 * Math.max(0, Math.sin(9 * across + 4 * Math.sin(5 * down + phase))) ** 8 : 0;
      for (let channel = 0; channel < 3; channel++)
        rgb[at + channel] = inside ? Math.min(255, color[channel] + fat + grain * noise) : 18 + 12 * noise;
    }
  }
  return loadSharp()(rgb, { raw: { width, height, channels: 3 } })
    .jpeg({ quality: 90 })
    .toBuffer();
}

/** Writes `name`.csv and its photos into `folder`, one sample of each grade for each animal, and returns the table's path. */
export async function writeSimulatedStudy(folder: string, name: string, design: StudyDesign): Promise<string> {
  const random = seeded(design.seed);
  const axis = range(design.bands).map((band) => Number((400 + (band * 630) / (design.bands - 1)).toFixed(2)));
  const lines = [csvLine(['id', 'animal', 'grade', 'photo', ...axis])];
  await mkdir(join(folder, name), { recursive: true });
  for (const animal of range(design.animals).map((index) => `${name}-${index + 1}`)) {
    const offset = 0.1 * normal(random);
    for (const [age, grade] of GRADES.entries()) {
      const id = `${animal}-${'abc'[age]}`;
      await writeWhole(join(folder, name, `${id}.jpg`), [await photoAt(design, age + offset, random)]);
      lines.push(csvLine([id, animal, grade, `${name}/${id}.jpg`, ...spectrumAt(axis, age + offset, random)]));
    }
  }
  await writeWhole(join(folder, `${name}.csv`), lines);
  return join(folder, `${name}.csv`);
}
