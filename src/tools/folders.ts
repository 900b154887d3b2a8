import { isAbsolute, posix } from 'node:path';
import type { SimpleCommand } from './shell.ts';

/**
 * The folder in which a command line starts, and then the one after each `cd` in it. `start` is where the client says
 * that the shell is, and `inProject` makes an absolute path relative to the project's root if it lies inside.
 */
export function foldersOf(
  line: string,
  commands: SimpleCommand[],
  start = '.',
  inProject = (path: string): string => path,
): string[] {
  const targets = commands.flatMap(({ words: [program, target = '~'] }) => (program === 'cd' ? target : []));
  // A client that keeps its shell between calls reports the folder that the line left it in.
  const moved = `/${posix.join('.', ...targets)}`.replace(/\/$/, '');
  const folders = [`/${start}`.endsWith(moved) ? start.slice(0, -moved.length + 1).replace(/\/$/, '') || '.' : start];
  for (const target of targets) {
    const from = (line.includes(`(cd ${target}`) ? folders[0] : folders.at(-1)) ?? '.';
    if (target === '-') folders.push(folders.at(-2) ?? '.');
    else if (target.includes('--show-toplevel')) folders.push('.');
    else if (isAbsolute(target)) folders.push(inProject(target));
    else
      folders.push(
        /^[$~]/.test(target)
          ? target
          : posix
              .join(from, target)
              .replace(/^\.\.$/, '.')
              .replace(/(?<=.)\/$/, ''),
      );
  }
  return folders;
}
