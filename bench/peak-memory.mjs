// Loaded before a script, to print its peak resident memory in KB. Linux's maxRSS would include its parent's.
import { readFileSync } from 'node:fs';

process.on('exit', () =>
  console.error(
    process.platform === 'linux'
      ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
      : process.resourceUsage().maxRSS,
  ),
);
