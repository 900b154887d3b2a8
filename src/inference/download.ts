import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import type { HubFile } from './manifest.ts';
import { proxiedFetch } from './proxied-fetch.ts';

/** A slow link still delivers something in this time; a captive portal or a dead route does not. */
const STALL_MS = 30_000;
/** A live download writes far more often, so an older draft was left by a killed process. */
const ABANDONED_MS = 10 * STALL_MS;
const DRAFT = '.part';

function urlOf(model: string, path: string, revision = 'main'): string {
  const hub = process.env.HF_ENDPOINT || 'https://huggingface.co';
  return `${hub.replace(/\/$/, '')}/${model}/resolve/${revision}/${path}`;
}

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), hash);
  return hash.digest('hex');
}

/** Whether the file on disk is all there and, if its checksum is known, undamaged. */
export async function isWhole(path: string, file: HubFile): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.size === file.bytes && (!file.sha256 || file.sha256 === (await sha256Of(path)));
}

/** The first of these files that the hub has. */
export async function findOnHub(model: string, paths: string[], signal: AbortSignal): Promise<HubFile> {
  for (const path of paths) {
    const response = await proxiedFetch(urlOf(model, path), {
      method: 'HEAD',
      headers: { 'accept-encoding': 'identity' },
      signal: AbortSignal.any([signal, AbortSignal.timeout(STALL_MS)]),
    });
    if (response.ok) return { path, bytes: Number(response.headers.get('content-length')) };
  }
  throw new Error(`the hub has no ${paths.join(' or ')} under that name`);
}

async function sweepDrafts(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    const stats = name.endsWith(DRAFT) && (await stat(path).catch(() => undefined));
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_MS) await rm(path, { force: true });
  }
}

/** Fetches one file. It takes its name only once verified, so several processes can share a cache. */
export async function download(
  { model, revision, file, target }: { model: string; revision?: string; file: HubFile; target: string },
  onBytes: (count: number) => void,
  cancelled: AbortSignal,
): Promise<void> {
  const { downloadFile } = await import('@huggingface/hub');
  await mkdir(dirname(target), { recursive: true });
  await sweepDrafts(dirname(target));
  const draft = `${target}.${crypto.randomUUID()}${DRAFT}`;
  const stalled = new AbortController();
  const watchdog = setTimeout(() => stalled.abort(new Error('the connection stalled')), STALL_MS);
  const signal = AbortSignal.any([cancelled, stalled.signal]);
  try {
    const blob = await downloadFile({
      repo: model,
      path: file.path,
      // The client's own lookup needs ETag and Range support, which mirrors often lack.
      downloadInfo: { url: urlOf(model, file.path, revision), size: file.bytes, etag: file.sha256 ?? '' },
      async fetch(url, init) {
        const response = await proxiedFetch(url, { ...init, signal });
        if (response.ok || !revision) return response;
        // Some mirrors hold only the main branch. The checksum still decides whether its file will do.
        await response.body?.cancel();
        return proxiedFetch(urlOf(model, file.path), { ...init, signal });
      },
    });
    if (!blob) throw new Error(`the hub has no ${file.path}`);
    const counted = async function* (chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
      for await (const chunk of chunks) {
        watchdog.refresh();
        onBytes(chunk.length);
        yield chunk;
      }
    };
    const body = Readable.fromWeb(blob.stream() as ReadableStream);
    await pipeline(body, counted, createWriteStream(draft, { flush: true }), { signal });
    if (!(await isWhole(draft, file))) throw new Error(`${file.path} arrived damaged`);
    await rename(draft, target);
  } finally {
    clearTimeout(watchdog);
    await rm(draft, { force: true });
  }
}
