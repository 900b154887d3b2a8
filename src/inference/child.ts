// The inference child: it holds the models of one role and answers the daemon's requests in the order they come.
import { once } from 'es-toolkit';
import { messageOf } from '../base/errors.ts';
import { ownWords } from '../text/own-words.ts';
import { RERANKER_FILES } from './manifest.ts';
import type { ModelRequest, Operations, Reply } from './messages.ts';
import { Reader } from './reader.ts';
import { Transformer } from './transformer.ts';

let model: Transformer;
let reader: Reader;
const reranker = once(() => Transformer.open(RERANKER_FILES));

async function inTurn<Item, Result>(items: Item[], run: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await run(item));
  return results;
}

const operations: Operations = {
  async open(files, role) {
    if (role === 'encoder') model = await Transformer.open(files);
    reader = await Reader.open();
    // The first pass is several times slower than the rest, and no prompt should pay for it.
    if (role === 'encoder') await operations.read('Warm up.');
    return true;
  },
  async read(text) {
    const words = ownWords(text);
    const vector = await model.embed(words || text);
    return { vector, ...(await reader.message(words)) };
  },
  readPassages: (passages) => inTurn(passages, ({ voice, text }) => reader.passage(voice, text)),
  embed: (texts) => inTurn(texts, (text) => model.embed(text)),
  rerank: (query, passages) => inTurn(passages, async (passage) => (await reranker()).relevance(query, passage)),
};

async function answer({ id, operation, args }: ModelRequest): Promise<Reply> {
  try {
    return { id, result: await Reflect.apply(operations[operation], operations, args) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

process.on('message', async (request: ModelRequest) => process.send?.(await answer(request)));
// The system closes the channel however the daemon ends, SIGKILL included.
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group, and the daemon still needs its child while it drains.
process.on('SIGINT', () => {});
