import { readReceipts } from '../agents/setup/receipts.ts';
import { oneLine, plural } from '../base/text.ts';
import { VERSION } from '../base/version.ts';
import { CLOSURES, describePause, howToResume } from '../features/pause/cli.ts';
import type { WorkspaceInfo } from '../protocol/core.ts';
import { daemon } from './action.ts';
import { indent, style, table, when } from './output.ts';

interface Overview {
  agents: string[];
  here: WorkspaceInfo | undefined;
  capsules: number;
  problems: string[];
}

function nextSteps({ agents, here, capsules, problems }: Overview): string[][] {
  const scope = here?.capsules ? '' : ' --all';
  const steps = [
    problems.length > 0 && ['doctor', `see ${plural(problems.length, 'problem')} and what to do`],
    agents.length === 0 && ['install', 'connect your coding agents'],
    capsules === 0 && ['import', 'remember what they have done so far'],
    capsules === 0 && ['demo', 'watch Waymark at work, in a scratch folder'],
    capsules > 0 && [`query${scope} "why did we…"`, 'search the memory'],
    capsules > 0 && ['ui', 'see what it knows and what it said'],
    ['--help', 'all commands'],
  ];
  return steps
    .filter((step) => step !== false)
    .map(([usage, purpose = '']) => [style.cyan(`waymark ${usage}`), purpose]);
}

/** What `waymark` alone prints: where things stand, and what to do next. */
export async function overview(): Promise<string> {
  const [{ problems, pending }, all, [here], { closed, pauses }] = await Promise.all([
    daemon.request('status', {}),
    daemon.request('workspaces', {}),
    daemon.request('workspaces', { directory: process.cwd() }),
    daemon.request('recording', { directory: process.cwd() }),
  ]);
  const agents = [...new Set(readReceipts(daemon.home).map(({ agent }) => agent))];
  const capsules = all.reduce((sum, workspace) => sum + workspace.capsules, 0);
  const rows = [
    ['agents', agents.join(', ') || 'none connected'],
    [
      'memory',
      `${plural(capsules, 'capsule')} in ${plural(all.length, 'workspace')}${pending > 0 ? `, ${pending} still to index` : ''}`,
    ],
    [
      'here',
      here?.lastTsMs
        ? `${oneLine(here.name)}: ${plural(here.capsules, 'capsule')}, the latest ${when(here.lastTsMs)}`
        : 'nothing recorded yet',
    ],
    ...(closed ? [['', style.yellow(CLOSURES[closed])]] : []),
    ...pauses.map((pause) => ['recording', style.yellow(`${describePause(pause)}. ${howToResume(pause)}`)]),
  ];
  return [
    `${style.bold('Waymark')} ${VERSION}`,
    indent(table(rows.map(([label = '', text = '']) => [style.dim(label), text]))),
    `Next:\n${indent(table(nextSteps({ agents, here, capsules, problems })))}`,
  ].join('\n\n');
}
