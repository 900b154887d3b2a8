import { defineConfig } from 'vitest/config';

/** Suites that take long or need more than Node and git, each in its own folder under test/. */
const OUTSIDE = ['faults', 'clients', 'browser', 's3', 'package'];

const suite = (name: string, include: string, exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include: [include], exclude },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    // These only end a hung test: most tests start real processes, on machines of any speed.
    testTimeout: 300_000,
    hookTimeout: 600_000,
    projects: [
      suite(
        'core',
        'test/**/*.test.ts',
        OUTSIDE.map((name) => `test/${name}/**`),
      ),
      ...OUTSIDE.map((name) => suite(name, `test/${name}/**/*.test.ts`)),
    ],
  },
});
