const CHANNELS: Record<string, string> = {
  'rgb.r': 'red',
  'rgb.g': 'green',
  'rgb.b': 'blue',
  'hsv.h': 'hue',
  'hsv.s': 'saturation',
  'hsv.v': 'brightness',
  'lab.l': 'lightness L*',
  'lab.a': 'redness a*',
  'lab.b': 'yellowness b*',
};

const WORDINGS: [RegExp, (...parts: string[]) => string][] = [
  [/^((?:rgb|hsv|lab)\.\w)\.(\w+)$/, (channel, moment) => `${CHANNELS[channel]}, ${moment}`],
  [
    /^glcm\.d(\d)\.(\w+)\.(\w+)$/,
    (distance, angle, measure) => `texture ${measure}, ${distance} px${direction(angle)}`,
  ],
  [/^lbp\.r(\d)\.bin(\d+)$/, (radius, bin) => `grain pattern ${bin}, ${radius} px`],
  [/^gabor\.f([\d.]+)\.(\w+)\.(\w+)$/, (rate, angle, measure) => `streak ${measure}, ${rate}/px${direction(angle)}`],
  [/^network$/, () => 'photo, through the network'],
];

function direction(angle: string): string {
  return { all: '', range: ', by angle' }[angle] ?? `, ${angle.slice(1)}°`;
}

/** A photo feature in everyday words. Bands and sensor columns already have them. */
export function plainName({ name, input }: { name: string; input: string }): string {
  const [, half, own] = /^(half\.)?(.*)$/s.exec(name.slice(input.length + 1)) as RegExpExecArray;
  for (const [pattern, word] of name.startsWith(`${input}.`) ? WORDINGS : []) {
    const parts = pattern.exec(own)?.slice(1);
    if (parts) return `${input === 'photo' ? '' : `${input}: `}${half ? 'coarse ' : ''}${word(...parts)}`;
  }
  return name;
}
