import { expect, test, vi } from 'vitest';
import { moveFile } from '../../src/base/files.ts';
import { missingLanceBuild } from '../../src/base/lance-build.ts';

const failing = (code: string) => () => {
  throw Object.assign(new Error(code), { code });
};

test('on Windows a rename waits for a scanner to let go, and for nothing else', () => {
  const rename = vi.fn().mockImplementationOnce(failing('EPERM')).mockImplementationOnce(failing('EBUSY'));
  moveFile('a', 'b', rename, 'win32');
  expect(rename).toHaveBeenCalledTimes(3);
  expect(() => moveFile('a', 'b', vi.fn().mockImplementationOnce(failing('ENOENT')), 'win32')).toThrow('ENOENT');
  expect(() => moveFile('a', 'b', vi.fn().mockImplementationOnce(failing('EPERM')), 'linux')).toThrow('EPERM');
});

test('a platform that LanceDB has no build for is not told to install again', () => {
  expect(missingLanceBuild()).toBeUndefined();
  expect(missingLanceBuild('darwin-x64')).toMatch(/no build for darwin-x64.*arm64 build of Node\.$/);
});
