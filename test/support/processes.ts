import { execFileSync } from 'node:child_process';

function table() {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' }).trim().split('\n');
  const rows = lines.map((line) => line.trim().split(/\s+/));
  return rows
    .filter(([, , state]) => !state?.startsWith('Z'))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

/** Those of some pids that still run. A zombie, which nothing reaps in a container, does not. */
export function running(pids: number[]) {
  return table().flatMap(({ pid }) => (pids.includes(pid) ? pid : []));
}

export function childrenOf(pid: number) {
  return table().flatMap((row) => (row.parent === pid ? row.pid : []));
}
