import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pickBy } from 'es-toolkit';
import type { Installation } from './build.ts';
import { type Distilling, distill } from './distill.ts';
import { BenchError, writeJson, writeLines, writeText } from './files.ts';
import type { Labels } from './labels.ts';
import { type Probe, probe, withCopy } from './probe.ts';
import { type Replay, replay } from './replay.ts';
import {
  type Delivery,
  deliveryOf,
  type Scores,
  scoreChecks,
  scoreEpisodes,
  scoreFacts,
  scoreNotes,
  scorePushback,
  scoreTasks,
} from './score.ts';
import { readStored } from './stored.ts';

export interface Project {
  sessions: string;
  mirror: string;
  labels: Labels;
  /** Its own folder under the out folder. */
  out: string;
  /** Its own folder under that of `--llm-answers`. */
  answers?: string;
}

export interface Options extends Pick<Installation, 'cli' | 'models'> {
  keep?: boolean;
  rescore?: boolean;
}

/** One project's figures. It holds no text of a session, note or label. */
export interface Result extends Pick<Replay, 'commit' | 'sessions' | 'turns' | 'toolCalls'> {
  seconds: { replay: number; scoring: number };
  scores: Scores;
  distilling?: Distilling;
  /** "SESSION TIME CAUSE", for each cause of each note of the replay. */
  notes: string[];
}

async function score(installation: Installation, { labels, out }: Project, replayed: Replay): Promise<Result> {
  const startedMs = Date.now();
  const { commit, sessions, turns, toolCalls, endMs, sessionIds } = replayed;
  const stored = await withCopy(installation, readStored);
  writeLines(join(out, 'notes.jsonl'), stored.notes);
  if (stored.facts) writeLines(join(out, 'facts.jsonl'), stored.facts);

  const related: (Probe & Delivery)[] = [];
  for (const label of labels.facts) {
    const probed = await probe(installation, label, endMs);
    related.push({ ...probed, ...deliveryOf(label, probed) });
  }
  const unrelated: Probe[] = [];
  for (const task of labels.unrelated) unrelated.push(await probe(installation, task, endMs));
  const probes = [...related, ...unrelated];
  writeLines(join(out, 'probes.jsonl'), probes);
  const briefs = probes.flatMap(({ notes }) => notes.filter(({ way }) => way === 'brief').map(({ text }) => text));
  writeText(join(out, 'briefs.txt'), [...new Set(briefs)].map((brief) => `${brief}\n`).join('\n'));

  const scores: Scores = {
    ...scoreNotes(stored.notes, toolCalls),
    ...scoreTasks(related, unrelated),
    ...(stored.facts && scoreFacts(labels.facts, stored.facts, sessions)),
    ...scorePushback(labels.pushback, stored.turns, sessionIds),
    ...scoreChecks(labels.checks, stored.calls, sessionIds),
    ...scoreEpisodes(labels.episodes, stored.notes, stored.turns, sessionIds),
  };
  return {
    commit,
    sessions,
    turns,
    toolCalls,
    seconds: { replay: replayed.seconds, scoring: Math.round((Date.now() - startedMs) / 1000) },
    scores: pickBy(scores, ([, of]) => of > 0) as Scores,
    notes: stored.notes.flatMap(({ agentSessionId, tsMs, causes }) =>
      causes.map((cause) => `${agentSessionId} ${new Date(tsMs).toISOString()} ${cause}`),
    ),
  };
}

/** Replays a project, or takes the home that an earlier run kept, and scores it. */
export async function measure(project: Project, { cli, models, keep, rescore }: Options): Promise<Result> {
  const at = (name: string): string => join(project.out, name);
  const installation: Installation = { cli, models, home: at('home'), checkout: at('checkout'), log: at('build.log') };
  const record = at('replay.json');
  const discard = (): void => {
    for (const path of [record, at('distilled/home'), installation.home, installation.checkout]) {
      rmSync(path, { recursive: true, force: true, maxRetries: 5 });
    }
  };

  try {
    if (!rescore) {
      discard();
      mkdirSync(project.out, { recursive: true });
      writeJson(record, await replay(installation, project.sessions, project.mirror));
    }
    if (!existsSync(record)) throw new BenchError(`${project.out} holds no kept home. Run with --keep first.`);
    const replayed = JSON.parse(readFileSync(record, 'utf8')) as Replay;
    if (!project.answers) return await score(installation, project, replayed);
    const copy = { ...installation, home: at('distilled/home') };
    const distilling = await distill(installation.home, copy, project.answers);
    return { ...(await score(copy, { ...project, out: at('distilled') }, replayed)), distilling };
  } finally {
    if (!keep && !rescore && !project.answers) discard();
  }
}
