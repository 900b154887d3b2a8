import { existsSync, readFileSync } from 'node:fs';

// Adds up vitest's JSON reports. A suite that wrote none, or a file that could not load, counts as one failure.
const total = { passed: 0, failed: 0 };
for (const path of process.argv.slice(2)) {
  const report = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  total.passed += report?.numPassedTests ?? 0;
  total.failed += report?.success ? 0 : report?.numFailedTests || 1;
}
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
