import { join } from 'node:path';
import { readText } from '../../src/base/files.ts';
import type { Turn } from './real-turns.ts';
import { type Question, scoreQueries } from './retrieval.ts';
import type { ScratchDaemon } from './scratch-daemon.ts';

interface Session {
  id: string;
  tsMs: number;
  messages: string[];
}

interface Locomo {
  sample_id: string;
  conversation: Record<string, string | { speaker: string; text: string }[]>;
  qa: { question: string; evidence: string[] }[];
}

const readJson = <Value>(...path: string[]): Value => JSON.parse(readText(join(...path)));

/** Stores each two messages as one turn. */
async function store(daemon: ScratchDaemon, directory: string, sessions: Session[]): Promise<void> {
  const events = sessions.flatMap(({ id, tsMs, messages }) =>
    messages.flatMap((userText, at): Turn[] => {
      const envelope = { directory, agentKind: 'chat', agentSessionId: id, tsMs: tsMs + at * 1000 };
      return at % 2 === 0
        ? [{ type: 'turn', ...envelope, turnKey: `${at}`, userText, assistantText: messages[at + 1] ?? '' }]
        : [];
    }),
  );
  await daemon.client.request('importEvents', { events });
  await daemon.drain();
}

/** Each conversation is a workspace. Questions that name no evidence are left out. */
export async function locomo(daemon: ScratchDaemon, data: string): Promise<void> {
  const questions: Question[] = [];
  for (const { sample_id: name, conversation, qa } of readJson<Locomo[]>(data, 'retrieval', 'locomo-first-five.json')) {
    const directory = daemon.folder(name);
    const sessions = Object.entries(conversation).flatMap(([key, messages]) =>
      typeof messages === 'string'
        ? []
        : {
            id: `${name} ${key}`,
            tsMs: Date.parse(String(conversation[`${key}_date_time`]).split(' on ')[1] ?? ''),
            messages: messages.map(({ speaker, text }) => `${speaker}: ${text}`),
          },
    );
    await store(daemon, directory, sessions);
    for (const { question, evidence } of qa) {
      const gold = [...evidence.join(' ').matchAll(/D(\d+):/g)].map(([, number]) => `${name} session_${number}`);
      if (gold.length > 0) questions.push({ text: question, gold, scope: { directory } });
    }
  }
  await scoreQueries(daemon.client, 'LoCoMo, by session', questions, (hit) => hit.agentSessionId);
}

export async function devmembench(daemon: ScratchDaemon, data: string): Promise<void> {
  const folder = join(data, 'retrieval', 'devmembench');
  const directory = daemon.folder('devmembench');
  type Row = { sessionId: string; metadata: { date: string }; messages: { content: string }[] };
  const sessions = readJson<Row[]>(folder, 'sessions.json').map(({ sessionId, metadata, messages }) => ({
    id: sessionId,
    tsMs: Date.parse(metadata.date),
    messages: messages.map(({ content }) => content),
  }));
  await store(daemon, directory, sessions);
  const questions = readJson<{ question: string; haystackSessionIds: string[] }[]>(folder, 'questions.json')
    .map(({ question, haystackSessionIds }) => ({ text: question, gold: haystackSessionIds, scope: { directory } }))
    .filter(({ gold }) => gold.length > 0);
  await scoreQueries(daemon.client, 'DevMemBench, by session', questions, (hit) => hit.agentSessionId);
}
