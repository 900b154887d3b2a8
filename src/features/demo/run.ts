import { print, progress, style } from '../../cli/output.ts';
import { interruption, showDashboard, type UiOptions } from '../../dashboard/ui.ts';
import type { Cause } from '../../protocol/verdict.ts';
import { loadModels } from '../setup/load-models.ts';
import { Narrator } from './narrator.ts';
import { Player } from './player.ts';
import { type Stage, setStage } from './stage.ts';
import { BACKDROP, PROJECT, SEARCH, STORY } from './story.ts';

export interface DemoOptions extends UiOptions {
  ui?: boolean;
}

/** What `--json` prints. */
interface Performance {
  modelsReady: boolean;
  notes: { agentKind: string; causes: Cause[]; note: string }[];
  search: { text: string; found: string | null };
}

/** The shell's code for a command that Ctrl-C ended. */
const INTERRUPTED = 130;

async function playBackdrop(stage: Stage): Promise<void> {
  const line = progress();
  for (const [at, session] of BACKDROP.entries()) {
    line.update(`Playing the fortnight before: session ${at + 1} of ${BACKDROP.length}`);
    const player = new Player(stage, session);
    for (const beat of session.beats) await player.play(beat);
    await player.end();
  }
  line.done();
}

async function playScenes(stage: Stage, narrator: Narrator): Promise<Performance['notes']> {
  const notes: Performance['notes'] = [];
  for (const session of STORY) {
    const player = new Player(stage, session);
    for (const beat of session.beats) {
      if (beat.scene) await narrator.scene(beat.scene, beat === session.beats[0] ? session.daysAgo : undefined);
      await narrator.beat(beat, session);
      const { note, causes } = await player.play(beat);
      if (note === null) continue;
      notes.push({ agentKind: session.agentKind, causes, note });
      await narrator.note(note);
    }
    await player.end();
  }
  return notes;
}

async function perform(stage: Stage, narrator: Narrator): Promise<Performance> {
  await narrator.paragraph('Waymark demo', style.bold);
  await narrator.paragraph(
    'The shop and its agents are made up. The notes are not: each is the answer of a real daemon, in a scratch home that is removed afterwards.',
  );
  const { modelsReady } = await loadModels(stage.client);
  if (!modelsReady)
    await narrator.paragraph(
      'The models could not be had, so this run recalls and searches by keyword only.',
      style.yellow,
    );
  await playBackdrop(stage);
  const notes = await playScenes(stage, narrator);

  const { title, text } = SEARCH;
  await narrator.scene(modelsReady ? title : `${title} (by keyword only)`);
  const [hit] = await stage.client.request('query', { directory: stage.directory, text, limit: 1, rerank: false });
  await narrator.search(text, hit);

  await narrator.paragraph('Next:', style.bold);
  await narrator.commands([
    ['waymark install', 'connect your own agents'],
    ['waymark import', 'see what it finds in their history'],
    ['waymark demo --ui', 'see this story in the dashboard'],
  ]);
  return { modelsReady, notes, search: { text, found: hit?.intent ?? null } };
}

export async function runDemo(options: DemoOptions): Promise<void> {
  // A reader that has seen enough must not end the process before it has cleaned up.
  const unread = new AbortController();
  process.stdout.removeAllListeners('error').on('error', () => unread.abort());
  const stop = AbortSignal.any([interruption(), unread.signal]);
  const stage = setStage(PROJECT, stop);
  try {
    const performance = await perform(stage, new Narrator(options.json === true));
    if (options.ui)
      await showDashboard(stage.client, options, stop, { directory: stage.directory, extra: performance });
    else if (options.json) print(options, performance, String);
  } catch (error) {
    if (!stop.aborted) throw error;
    if (!unread.signal.aborted) process.exitCode = INTERRUPTED;
  } finally {
    await stage.close();
  }
}
