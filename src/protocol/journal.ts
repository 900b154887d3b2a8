import type { TurnAssessment } from './evaluation.ts';
import type { StartReason } from './events.ts';
import type { CheckResult, Evidence, RecordedCall } from './tool-call.ts';
import type { Usage } from './usage.ts';
import type { Emotion, Note } from './verdict.ts';

export interface SessionRef {
  agentKind: string;
  agentSessionId: string;
}

/** How a call that ran something ended. */
export interface ToolOutcome {
  /** The call's place in its session. */
  seq?: number;
  command: string;
  ok: boolean;
  check?: CheckResult['kind'];
  error?: string;
}

/** Starts the key of a turn that came without one. */
export const MADE_UP = '~';

/** Everything a capsule is made from. */
export interface RecordedTurn extends TurnAssessment {
  turnKey: string;
  /** A key made up for this turn before its own was known. */
  replacesKey?: string;
  /** Put together from a prompt and its calls, because no client or transcript had reported the turn. */
  provisional?: true;
  userText: string;
  assistantText: string;
  touchedPaths: string[];
  toolOutcomes: ToolOutcome[];
  toolCallCount: number;
  /** The runs of the session, in this turn or before, that were still failing as it ended. */
  failingSeqs?: number[];
  evidence?: Evidence[];
  /** When its last call ended. The event's own time is that of its prompt. */
  endTsMs?: number;
  usage?: Usage;
  groundingNote?: string;
  sourcePointer?: string;
  interrupted?: boolean;
  rewound?: boolean;
  branch?: string;
  /** HEAD when the turn ended, and the commit that the turn made. */
  headSha?: string;
  commitSha?: string;
}

/** A sentence in which an agent says that something succeeded. */
export interface Claim {
  /** `build` also stands for a lint or type check, and `work` for "done" and "fixed". */
  about: 'test' | 'build' | 'work';
  sentence: string;
}

/** What the reader made of a prompt or a reply, where the guard had a use for it. */
export interface WordsRead {
  /** A prompt's scores, from 0 to 1. */
  objection?: { pushback: number; upset: number; fault?: number; persists?: number };
  /** A prompt's sentences that forbid something which a call can show. */
  limits?: string[];
  claims?: Claim[];
  /** A reply is to a prompt which says that the program went wrong as it ran. */
  answersFault?: boolean;
}

export type EventBody =
  | { type: 'session-start'; reason: StartReason; summary?: string }
  | { type: 'prompt'; text: string; turnKey?: string; emotion?: Emotion; pushback?: boolean }
  | { type: 'before-tool'; call: RecordedCall }
  | { type: 'tool'; call: RecordedCall }
  | { type: 'request'; id: string; usage: Usage }
  | { type: 'stop'; assistantText: string }
  | ({ type: 'turn' } & RecordedTurn)
  | { type: 'session-end' }
  /** `delivered` is false for what the guard would have said on history, and for a note that missed its hook. */
  | { type: 'note'; id: string; note: Note; delivered: boolean }
  /** A transcript supplied the id of a prompt or call that came through a hook without one. */
  | { type: 'identified'; id: string; print: string };

/** A redacted, clipped event in a session's journal. Only `before-tool` is never written. */
export type JournalEvent = EventBody &
  WordsRead & {
    /** Its place in the session, from 1. */
    seq: number;
    tsMs: number;
    agentId?: string;
    /** Read from a transcript after later events had come live, so its place says nothing about its time. */
    late?: true;
    /** It came while an agent waited, not from a transcript or the spool. */
    live?: true;
    /** It came through a hook that nobody waited for, so a transcript will tell of it again. */
    spooled?: true;
  };
export type JournalEventOf<Type extends JournalEvent['type']> = Extract<JournalEvent, { type: Type }>;

/** This much tells apart the ids that clients draw, even those that begin with the time. Any other id is kept whole. */
const DRAWN_ID = /^(?:[\da-f]{8}-[\da-f]{4}(?=-[\da-f-]{22}$)|ses_\w{9}(?=\w{17}$))/i;

/** A session's id as every listing prints it. */
export const shortId = (agentSessionId: string): string => DRAWN_ID.exec(agentSessionId)?.[0] ?? agentSessionId;

/** Whether a user's word is a session's id, whole or as listings print it. */
export const namesSession = (given: string, id = ''): boolean => given === id || given === shortId(id);
