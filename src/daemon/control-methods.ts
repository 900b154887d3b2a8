import { BUILD, isOverwritten } from '../base/daemon-build.ts';
import { VERSION } from '../base/version.ts';
import { isNewer } from '../client/newer.ts';
import type { controlMethods } from '../protocol/core.ts';
import type { Handlers } from '../protocol/method.ts';
import type { Controls, Services } from '../session/feature.ts';

/** The methods about the daemon itself. */
export function controlHandlers(
  { models, llm, background }: Services,
  controls: Controls,
): Handlers<typeof controlMethods> {
  return {
    drain: async ({ until, timeoutMs }) => ({
      pending: await controls.drain(until === 'keywords' ? 'keywords' : 'enrich', timeoutMs),
    }),
    status({ warm }) {
      if (warm) void models.load();
      return {
        version: VERSION,
        pid: process.pid,
        modelsReady: models.state === 'ready',
        modelsState: models.state,
        download: models.download,
        pending: background.pending(),
        llm: llm.configured ? llm.spending() : undefined,
        problems: [...[models.problem ?? [], llm.problem ?? []].flat(), ...controls.problems()],
      };
    },
    stop({ replaceWith }) {
      const stopping = replaceWith === undefined || isNewer(replaceWith, BUILD) || isOverwritten();
      if (stopping) controls.stop();
      return { stopping };
    },
  };
}
