import type { MethodName, Params, Result } from '../protocol/methods.ts';

/** All that the page may ask of the daemon. Nothing here records an event, reads a path or calls an LLM. */
export const PAGE_METHODS = [
  'revision',
  'workspaces',
  'memorySummary',
  'sessions',
  'sessionStory',
  'timeline',
  'notes',
  'thumbsDown',
  'query',
  'list',
  'show',
  'trace',
  'forget',
  'facts',
  'addFact',
  'confirmFact',
  'pinFact',
  'retractFact',
  'correctFact',
  'undoFact',
  'brief',
  'recall',
  'insights',
  'cost',
  'workflows',
  'acceptWorkflow',
  'rejectWorkflow',
  'revertWorkflow',
] as const satisfies MethodName[];
export type PageMethod = (typeof PAGE_METHODS)[number];

/** A way to the daemon: the socket for a report, and HTTP for the page. */
export type Ask = <Name extends PageMethod>(method: Name, params: Params<Name>) => Promise<Result<Name>>;
