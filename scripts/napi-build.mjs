// Stands in for node-gyp under prebuildify: leaves the addon in build/Release, and its types in ts/native.
import { copyFileSync } from 'node:fs';
import { NapiCli } from '@napi-rs/cli';

const { task } = await new NapiCli().build({
  manifestPath: 'crates/addon/Cargo.toml',
  outputDir: 'build/Release',
  release: true,
  strip: !process.env.SPECTROGRADE_KEEP_SYMBOLS,
});
await task;
copyFileSync('build/Release/index.d.ts', 'ts/native/binding.d.ts');
