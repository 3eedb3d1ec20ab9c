import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.mjs'],
    globalSetup: 'test/support/weights.mjs',
    // Tests run what is built, as the workers do.
    server: { deps: { external: [/\/dist\//] } },
    // Features kept by an earlier run would hide a change in the steps that make them.
    env: { SPECTROGRADE_FEATURE_CACHE_MB: '0' },
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
