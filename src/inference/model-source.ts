import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { messageOf, UserError } from '../base/errors.ts';
import { hash } from '../base/hash.ts';
import type { Download } from '../protocol/core.ts';
import { download, findOnHub, isWhole } from './download.ts';
import { type HubFile, type ModelFiles, PINNED } from './manifest.ts';

/** Where exported models keep their files, the fastest weights first. */
const USUAL_PATHS: ModelFiles<string[]> = {
  weights: ['onnx/model_quantized.onnx', 'model_quantized.onnx', 'onnx/model.onnx', 'model.onnx'],
  tokenizer: ['tokenizer.json'],
};
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

/** Where a model's files come from. */
export interface ModelSource {
  /** Changes whenever the weights do. */
  readonly id: string;
  /** Puts the files in place. Rejects with a UserError that names the remedy. */
  obtain(onProgress: (download: Download) => void, signal: AbortSignal): Promise<ModelFiles>;
  /** Drops files that would not load, if they can be fetched again. */
  discard?(): Promise<void>;
}

function firstPresent(folder: string, paths: string[]): string | undefined {
  return paths.map((path) => join(folder, path)).find((path) => existsSync(path));
}

function folderSource(folder: string): ModelSource {
  const locate = (role: keyof ModelFiles): string => {
    const path = isAbsolute(folder) && firstPresent(folder, USUAL_PATHS[role]);
    if (path) return path;
    throw new UserError(
      `No ${USUAL_PATHS[role].at(-1)} was found in ${folder}. Set models.encoder to a huggingface.co name ` +
        '(owner/model), or to the absolute path of a folder with tokenizer.json and an ONNX model.',
    );
  };
  const identify = (): string => {
    const weights = firstPresent(folder, USUAL_PATHS.weights);
    const stats = weights === undefined ? undefined : statSync(weights);
    return `${folder}#${hash(stats?.size, stats?.mtimeMs)}`;
  };
  const source = {
    id: identify(),
    async obtain(): Promise<ModelFiles> {
      source.id = identify();
      return { weights: locate('weights'), tokenizer: locate('tokenizer') };
    },
  };
  return source;
}

function hubSource(model: string, cache: string, mayDownload: () => boolean): ModelSource {
  const folder = join(cache, model);
  const pinned = PINNED.get(model);

  async function cached(role: keyof ModelFiles): Promise<string | undefined> {
    if (!pinned) return firstPresent(folder, USUAL_PATHS[role]);
    const path = join(folder, pinned[role].path);
    return (await isWhole(path, pinned[role])) ? path : undefined;
  }

  async function fetchFile(
    role: keyof ModelFiles,
    onProgress: (download: Download) => void,
    signal: AbortSignal,
  ): Promise<string> {
    if (!mayDownload()) {
      throw new UserError(
        `${model} is missing or damaged in ${cache}, and models.download is false. ` +
          'Turn it on, or set models.encoder to a folder that holds the model.',
      );
    }
    try {
      const file: HubFile = pinned?.[role] ?? (await findOnHub(model, USUAL_PATHS[role], signal));
      const target = join(folder, file.path);
      let receivedBytes = 0;
      const onBytes = (count: number): void => {
        receivedBytes += count;
        onProgress({ model, receivedBytes, totalBytes: file.bytes });
      };
      await download({ model, revision: pinned?.revision, file, target }, onBytes, signal);
      return target;
    } catch (cause) {
      throw new UserError(
        `${model} could not be downloaded (${messageOf(cause)}). Waymark will try again later. ` +
          'Check the network, HTTPS_PROXY or HF_ENDPOINT, or set models.encoder to a folder that holds the model.',
        { cause },
      );
    }
  }

  return {
    id: model,
    obtain: async (onProgress, signal) => ({
      tokenizer: (await cached('tokenizer')) ?? (await fetchFile('tokenizer', onProgress, signal)),
      weights: (await cached('weights')) ?? (await fetchFile('weights', onProgress, signal)),
    }),
    async discard() {
      // Pinned files have just passed their checksum, so the fault lies elsewhere.
      if (!pinned && mayDownload()) await rm(folder, { recursive: true, force: true });
    },
  };
}

/** `model` is a huggingface.co name, kept under `cache`, or a folder of the user's, which is only ever read. */
export function modelSource(model: string, cache: string, mayDownload: () => boolean): ModelSource {
  return HUB_NAME.test(model) ? hubSource(model, cache, mayDownload) : folderSource(model);
}
