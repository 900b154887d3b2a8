// The inference child: it holds one model and answers the daemon's requests in the order they come.
import { messageOf } from '../base/errors.ts';
import { ownWords } from '../text/own-words.ts';
import { sha256Of } from './download.ts';
import { Heads } from './heads/heads.ts';
import { DEFAULT_ENCODER, PINNED } from './manifest.ts';
import type { Operations, Reply, Request } from './messages.ts';
import { Transformer } from './transformer.ts';

let model: Transformer;
let heads: Heads;
let isDefaultEncoder = false;

async function inTurn<Result>(texts: string[], run: (text: string) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const text of texts) results.push(await run(text));
  return results;
}

const operations: Operations = {
  async open(files, role) {
    model = await Transformer.open(files);
    if (role === 'reranker') return true;
    heads = new Heads();
    isDefaultEncoder = (await sha256Of(files.weights)) === PINNED.get(DEFAULT_ENCODER)?.weights.sha256;
    // The first pass is several times slower than the rest, and no prompt should pay for it.
    await operations.read('Warm up.');
    return true;
  },
  async read(text) {
    const words = ownWords(text);
    const vector = await model.embed(words || text);
    return { vector, ...heads.judge(words, isDefaultEncoder ? vector : undefined) };
  },
  embed: (texts) => inTurn(texts, (text) => model.embed(text)),
  rerank: (query, passages) => inTurn(passages, (passage) => model.relevance(query, passage)),
};

async function answer({ id, operation, args }: Request): Promise<Reply> {
  try {
    return { id, result: await Reflect.apply(operations[operation], operations, args) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

process.on('message', async (request: Request) => process.send?.(await answer(request)));
// The system closes the channel however the daemon ends, SIGKILL included.
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group, and the daemon still needs its child while it drains.
process.on('SIGINT', () => {});
