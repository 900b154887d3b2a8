import manifest from '../../models/manifest.json' with { type: 'json' };
import reader from '../../models/reader.json' with { type: 'json' };
import { packagePath } from '../base/package-path.ts';

export const DEFAULT_ENCODER = 'Xenova/all-MiniLM-L6-v2';

/** A file in a model's repository. Only the models in the manifest have a known checksum. */
export interface HubFile {
  path: string;
  bytes: number;
  sha256?: string;
}

/** The two files that make up a model. */
export interface ModelFiles<File = string> {
  weights: File;
  tokenizer: File;
}

/** `revision` is the commit that the checksums are of: a repository's main branch can move. */
export const PINNED: ReadonlyMap<string, ModelFiles<HubFile> & { revision: string }> = new Map(
  Object.entries(manifest),
);

export const READER_ID = `reader#${reader.sha256.slice(0, 16)}`;

const shipped = (name: string): ModelFiles => ({
  weights: packagePath('models', `${name}.onnx`),
  tokenizer: packagePath('models', `${name}-tokenizer.json`),
});
export const READER_FILES = shipped('reader');
export const RERANKER_FILES = shipped('reranker');
