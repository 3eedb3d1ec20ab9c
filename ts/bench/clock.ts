/** Milliseconds. CPU time is that of every thread, and hardly grows when other programs are busy. */
export interface Cost {
  wall: number;
  cpu: number;
}

/** The mean cost of `work`, called until it has had `leastMs` of CPU time or ten times that on the clock. */
export async function costOf(work: () => unknown, leastMs: number = 0): Promise<Cost> {
  const [started, before] = [performance.now(), process.cpuUsage()];
  for (let calls = 1; ; calls++) {
    await work();
    const { user, system } = process.cpuUsage(before);
    const [wall, cpu] = [performance.now() - started, (user + system) / 1000];
    if (cpu >= leastMs || wall >= 10 * leastMs) return { wall: wall / calls, cpu: cpu / calls };
  }
}
