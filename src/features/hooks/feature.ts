import { rmSync } from 'node:fs';
import { BUILT_MS } from '../../base/daemon-build.ts';
import { launchMark } from '../../base/spool.ts';
import { VERSION } from '../../base/version.ts';
import type { hooksMethods } from '../../protocol/hooks.ts';
import type { Feature, Services } from '../../session/feature.ts';
import type { Intake } from '../../session/intake.ts';
import { Receiver } from './receiver.ts';
import { SpoolReplay } from './spool-replay.ts';
import { StateFile } from './state-file.ts';

export function hooksFeature(services: Services, intake: Intake): Feature<typeof hooksMethods> {
  const { home, models, background } = services;
  const state = new StateFile(services);
  const receiver = new Receiver(services, intake, state);
  const spool = new SpoolReplay(services, (delivery) => {
    // An agent is at work, and its next prompt should find the models ready.
    if (models.state === 'cold' && !background.stopping.aborted) void models.load();
    return receiver.receive(delivery, false);
  });

  return {
    methods: {
      async hook(delivery) {
        await spool.catchUp();
        const isAwaited = Date.now() < (delivery.deadlineMs ?? Number.POSITIVE_INFINITY);
        return { version: VERSION, builtMs: BUILT_MS, replies: await receiver.receive(delivery, isAwaited) };
      },
      hookActivity: () => state.activity,
    },
    start() {
      background.run('keywords', 'replay the spool', async () => {
        await spool.catchUp();
        rmSync(launchMark(home), { force: true });
      });
    },
    flush: () => spool.retryAll(),
    watch: (_, session, { checks }) => ({ observe: () => receiver.setDoubt(session, checks.isInDoubt) }),
    problems: () => spool.problems(),
    close: () => state.save(),
  };
}
