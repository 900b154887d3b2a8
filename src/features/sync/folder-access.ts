import { chmod, lstat, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';

const EXECUTE = 0o111;
const FOR_GROUP_AND_OTHERS = 0o077;
const FOLDER_BITS = 0o2777;
const FILE_BITS = 0o777 & ~EXECUTE;

/** The daemon makes files for their owner alone. In a folder that is open to others, a table's are opened as far. */
export async function matchAccess(folder: string, table: string): Promise<void> {
  const { mode } = await stat(folder);
  if ((mode & FOR_GROUP_AND_OTHERS) === 0) return;
  const top = join(folder, table);
  const paths = [top, ...(await readdir(top, { recursive: true })).map((name) => join(top, name))];
  const open = async (path: string): Promise<void> => {
    const found = await lstat(path);
    const wanted = mode & (found.isDirectory() ? FOLDER_BITS : FILE_BITS);
    if (found.uid === process.getuid?.() && !found.isSymbolicLink() && (found.mode & FOLDER_BITS) !== wanted) {
      await chmod(path, wanted);
    }
  };
  // Another member may delete a file meanwhile, and some network file systems have no modes.
  await Promise.allSettled(paths.map(open));
}
