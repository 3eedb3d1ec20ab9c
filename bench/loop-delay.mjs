// Imported into a child process: each message is answered with the event loop's delay since the one before.
import { monitorEventLoopDelay } from 'node:perf_hooks';

const delays = monitorEventLoopDelay({ resolution: 1 });
delays.enable();
process.on('message', () => {
  process.send({ p99: delays.percentile(99) / 1e6, most: delays.max / 1e6, rss: process.memoryUsage.rss() / 1e6 });
  delays.reset();
});
process.channel.unref();
