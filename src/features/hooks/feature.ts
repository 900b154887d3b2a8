import { rmSync } from 'node:fs';
import { BUILD, BUILT_MS } from '../../base/daemon-build.ts';
import { UserError } from '../../base/errors.ts';
import { urgently } from '../../base/pace.ts';
import { launchMark } from '../../base/spool.ts';
import { VERSION } from '../../base/version.ts';
import { isNewer } from '../../client/newer.ts';
import type { Delivery, hooksMethods } from '../../protocol/hooks.ts';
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

  async function answer(delivery: Delivery): Promise<object[]> {
    await spool.catchUp();
    return receiver.receive(delivery, Date.now() < (delivery.deadlineMs ?? Number.POSITIVE_INFINITY));
  }

  return {
    methods: {
      hook: async (delivery) => ({ version: VERSION, builtMs: BUILT_MS, replies: await urgently(answer(delivery)) }),
      async relayHook({ waitMs, build, ...delivery }) {
        // The relay then hands over to the Node shim, which replaces an older daemon.
        if (isNewer(build, BUILD)) throw new UserError('This daemon is older than the hook.');
        const tsMs = Date.now();
        const replies = await urgently(answer({ ...delivery, tsMs, deadlineMs: tsMs + waitMs }));
        return Buffer.from(replies.map((reply) => `${JSON.stringify(reply)}\n`).join('')).toString('hex');
      },
      hookActivity: () => state.activity,
      unknownShapes: () => state.shapes,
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
