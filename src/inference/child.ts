// The inference child: it holds one model and answers the daemon's requests in the order they come.
import { messageOf } from '../base/errors.ts';
import type { Operations, Reply, Request } from './messages.ts';
import { Transformer } from './transformer.ts';

let model: Transformer;

async function inTurn<Result>(texts: string[], run: (text: string) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const text of texts) results.push(await run(text));
  return results;
}

const operations: Operations = {
  async open(files) {
    model = await Transformer.open(files);
    // The first pass is several times slower than the rest, and no prompt should pay for it.
    await model.embed('warm up');
    return true;
  },
  read: async (text) => ({
    vector: await model.embed(text),
    emotion: { label: 'neutral', valence: 0, intensity: 0, confidence: 0 },
    pushback: false,
  }),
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
