import type { Logger } from 'pino';
import { clip, truncate } from '../base/text.ts';
import { within } from '../base/within.ts';
import type { Download } from '../protocol/core.ts';
import type { Settings } from '../protocol/settings.ts';
import { BULK_BATCH, BURST_GAP_MS, EncoderPool, inBatches } from './encoder-pool.ts';
import { READER_FILES, READER_ID } from './manifest.ts';
import { type ModelSource, modelSource } from './model-source.ts';
import { Supervisor } from './supervisor.ts';
import type { Models, PassageReading, Priority, Reading, VoicedText } from './types.ts';

/** Enough of a message's two ends to find the user's own words around a long paste. */
const MAX_MESSAGE_CHARACTERS = 16_384;
/** A prompt's pass takes milliseconds. Past this its child is stuck, and the check goes on without it. */
const PROMPT_PATIENCE_MS = 5_000;
/** More than any model reads, so that a huge text is not copied to the child. */
const MAX_SENT_CHARACTERS = 4_096;

const shorten = (text: string): string => truncate(text, MAX_SENT_CHARACTERS);

export interface ModelsOptions {
  /** The model cache. */
  folder: string;
  settings(): Settings;
  log: Logger;
}

class LocalModels implements Models {
  readonly readerId = READER_ID;
  /** Stands in while no encoder's child is there to hold the reader. */
  private readonly loneReader: Supervisor;
  private pool: EncoderPool;
  private chosen: Settings['models'];
  private closed = false;

  constructor(private readonly options: ModelsOptions) {
    this.chosen = options.settings().models;
    this.pool = new EncoderPool(this.source(this.chosen.encoder), options.log);
    this.loneReader = new Supervisor({
      source: { id: READER_ID, obtain: async () => READER_FILES },
      role: 'reader',
      log: options.log,
      yielding: true,
      idleMs: BURST_GAP_MS,
    });
  }

  get state(): Models['state'] {
    return this.encoder().resident.state;
  }

  get problem(): string | undefined {
    const { problem } = this.encoder().resident;
    return problem && `${problem} Until then, everything is recorded and search is by keyword only.`;
  }

  get download(): Download | undefined {
    return this.pool.resident.download;
  }

  get encoderId(): string {
    return this.encoder().source.id;
  }

  load(): Promise<boolean> {
    return this.encoder().resident.load();
  }

  read(text: string, priority: Priority): Promise<Reading | null> {
    const reading = this.encoder().read(clip(text, MAX_MESSAGE_CHARACTERS), priority);
    return priority === 'interactive' ? within(PROMPT_PATIENCE_MS, reading) : reading;
  }

  async readPassages(passages: VoicedText[], priority: Priority): Promise<PassageReading[] | null> {
    const sent = passages.map(({ voice, text }) => ({ voice, text: shorten(text) }));
    const ask = (batch: VoicedText[]): Promise<PassageReading[] | null> => this.loneReader.ask('readPassages', batch);
    return (
      (await this.encoder().readPassages(sent, priority)) ??
      inBatches(sent, BULK_BATCH, async (batch) => (await ask(batch)) ?? ask(batch))
    );
  }

  embed(texts: string[], priority: Priority): Promise<Float32Array[] | null> {
    return this.encoder().embed(texts.map(shorten), priority);
  }

  async rerank(query: string, passages: string[]): Promise<number[] | null> {
    return this.encoder().resident.ask('rerank', shorten(query), passages.map(shorten));
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([this.pool.close(), this.loneReader.close()]);
  }

  private source(model: string): ModelSource {
    return modelSource(model, this.options.folder, () => this.chosen.download);
  }

  private encoder(): EncoderPool {
    this.followSettings();
    return this.pool;
  }

  private followSettings(): void {
    if (this.closed) return;
    const before = this.chosen;
    this.chosen = this.options.settings().models;
    if (this.chosen.encoder !== before.encoder) {
      void this.pool.close();
      this.pool = new EncoderPool(this.source(this.chosen.encoder), this.options.log);
    }
    if (this.chosen.download !== before.download) this.pool.resident.forgive();
  }
}

/** Starts nothing until a model is first needed. */
export function createModels(options: ModelsOptions): Models {
  return new LocalModels(options);
}
