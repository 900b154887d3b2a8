import type { ModelFiles } from './manifest.ts';
import type { PassageReading, Reading, VoicedText } from './types.ts';

/** An encoder's child holds the reader too and, from the first query on, the reranker. */
export type Role = 'encoder' | 'reader';

/** What the daemon can ask of an inference child. `open` comes first, once. */
export interface Operations {
  open(files: ModelFiles, role: Role): Promise<true>;
  read(text: string): Promise<Reading>;
  readPassages(passages: VoicedText[]): Promise<PassageReading[]>;
  embed(texts: string[]): Promise<Float32Array[]>;
  rerank(query: string, passages: string[]): Promise<number[]>;
}

export type Operation = keyof Operations;
export type Arguments<Name extends Operation> = Parameters<Operations[Name]>;
export type Result<Name extends Operation> = Awaited<ReturnType<Operations[Name]>>;

export interface ModelRequest {
  id: number;
  operation: Operation;
  args: unknown[];
}

export type Reply = { id: number; result: unknown } | { id: number; error: string };
