import type { JSX } from 'preact';
import { day } from '../../base/amounts.ts';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Heading, Prose } from '../../dashboard/page/parts/basics.tsx';
import { Blocks } from '../../dashboard/page/parts/blocks.tsx';
import { CapsuleTags, titleOf } from '../../dashboard/page/parts/capsule-row.tsx';
import { Action } from '../../dashboard/page/parts/controls.tsx';
import { href, sessionHref, type ViewProps } from '../../dashboard/page/route.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import { presentCapsule } from './present.ts';

async function load(id: string): Promise<[CapsuleView, CapsuleView | undefined]> {
  const capsule = await ask('show', { id });
  const { supersededBy } = capsule;
  return [capsule, supersededBy ? await ask('show', { id: supersededBy }).catch(() => undefined) : undefined];
}

export function CapsulePage({ route }: ViewProps): JSX.Element {
  const { id = '' } = route.query;
  return (
    <Await loaded={useLive(() => load(id), id)}>
      {([capsule, successor]) => (
        <>
          <Heading title={titleOf(capsule)} lead={<CapsuleTags capsule={capsule} />}>
            {capsule.agentSessionId && (
              <a class="button" href={sessionHref(capsule, capsule.id)}>
                See it in its session
              </a>
            )}
            <Action
              label="Forget"
              look="quiet"
              confirm="Erase this capsule, the turn that it came from and every note that quotes it? This cannot be undone."
              run={() =>
                ask('forget', { workspaceId: capsule.workspaceId, ids: [capsule.id] }).then(() =>
                  location.replace(href('memory')),
                )
              }
            />
          </Heading>
          {successor && (
            <p class="banner">
              Replaced on {day(successor.tsMs)} by{' '}
              <a href={href('capsule', { id: successor.id })}>
                <Prose text={successor.decision} />
              </a>
            </p>
          )}
          <Blocks of={presentCapsule(capsule)} />
        </>
      )}
    </Await>
  );
}
