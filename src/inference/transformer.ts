import { Tokenizer } from '@huggingface/tokenizers';
import ort, { type InferenceSession, type Tensor } from 'onnxruntime-node';
import { readText } from '../base/files.ts';
import { truncate } from '../base/text.ts';
import type { ModelFiles } from './manifest.ts';

/** The default encoder's own limit: it was trained on no more, and a pass takes time in proportion. */
const MAX_TOKENS = 256;
/** More than a token holds on average, so a huge text is never tokenised whole. */
const CHARACTERS_A_TOKEN = 8;
/** Leaves most of a pair's tokens to the passage. */
const MAX_QUERY_CHARACTERS = 300;

/** Cuts a sequence to length, keeping the separator that ends it. */
function fit(values: number[], tokens: number): number[] {
  return values.length <= tokens ? values : [...values.slice(0, tokens - 1), ...values.slice(-1)];
}

/** A BERT-style ONNX model with its tokenizer. It blocks its thread, so the daemon runs it in a child process. */
export class Transformer {
  private constructor(
    private readonly tokenizer: Tokenizer,
    private readonly session: InferenceSession,
    private readonly maxTokens: number,
  ) {}

  static async open(files: ModelFiles, maxTokens = MAX_TOKENS): Promise<Transformer> {
    const tokenizer = new Tokenizer(JSON.parse(readText(files.tokenizer)), {});
    // One thread: the runtime's pool spins between passes, and the other cores belong to the user's build.
    // Its arena would hold on to 10 MB a model, and saves no time.
    const options = {
      enableCpuMemArena: false,
      enableMemPattern: false,
      intraOpNumThreads: 1,
      interOpNumThreads: 1,
      logSeverityLevel: 3,
    } as const;
    return new Transformer(tokenizer, await ort.InferenceSession.create(files.weights, options), maxTokens);
  }

  /** The mean of the tokens' states, of unit length. */
  async embed(text: string): Promise<Float32Array> {
    const { data, dims } = await this.run(text);
    const states = data as Float32Array;
    const width = dims.at(-1) as number;
    const sum = new Float32Array(width);
    for (let row = 0; row < states.length; row += width) {
      for (let i = 0; i < width; i++) sum[i] = (sum[i] as number) + (states[row + i] as number);
    }
    const length = Math.hypot(...sum);
    return sum.map((value) => value / length);
  }

  /** A cross-encoder's logit for the pair. */
  async relevance(query: string, passage: string): Promise<number> {
    const { data } = await this.run(truncate(query, MAX_QUERY_CHARACTERS), passage);
    return Number(data[0]);
  }

  /** A classifier's logits. */
  async logits(text: string): Promise<Float32Array> {
    return (await this.run(text)).data as Float32Array;
  }

  /** Texts are never batched: a quantised model scales by the whole batch, so each would shift the others' vectors. */
  private async run(text: string, pair?: string): Promise<Tensor> {
    const cut = (whole: string): string => truncate(whole, CHARACTERS_A_TOKEN * this.maxTokens);
    const encoding = this.tokenizer.encode(cut(text), { text_pair: pair && cut(pair), return_token_type_ids: true });
    const inputs: Record<string, number[] | undefined> = {
      input_ids: encoding.ids,
      attention_mask: encoding.attention_mask,
      token_type_ids: encoding.token_type_ids,
    };
    const feeds = this.session.inputNames.map((name) => {
      const values = BigInt64Array.from(fit(inputs[name] ?? encoding.ids.map(() => 0), this.maxTokens), BigInt);
      return [name, new ort.Tensor('int64', values, [1, values.length])];
    });
    const outputs = await this.session.run(Object.fromEntries(feeds));
    return outputs[this.session.outputNames[0] as string] as Tensor;
  }
}
