import type { Feature, Services } from '../../session/feature.ts';
import { ownWords } from '../../text/own-words.ts';
import { bookOf } from '../facts/book.ts';
import { caughtUp } from '../facts/feature.ts';
import { unlessFetching } from '../search/patience.ts';
import type { recallMethods } from './api.ts';
import { requestOf } from './bearing.ts';
import { recallOnPrompt } from './on-prompt.ts';
import { RecallWatcher } from './watcher.ts';

export function recallFeature(services: Services): Feature<typeof recallMethods> {
  const { models } = services;
  return {
    methods: {
      async recall({ text, ...scope }) {
        const shelves = (await caughtUp(services, scope)).map((checkout) => ({
          ...checkout,
          book: bookOf(checkout.workspace),
        }));
        await unlessFetching(models, models.load());
        const reading = await models.read(text, 'interactive');
        const findings = reading ? recallOnPrompt(shelves, requestOf(ownWords(text), reading.vector), () => true) : [];
        return findings.map(({ key, text }) => ({ id: key.slice(key.indexOf(':') + 1), text }));
      },
    },
    watch: (workspace, session) => new RecallWatcher(services, workspace, session),
  };
}
