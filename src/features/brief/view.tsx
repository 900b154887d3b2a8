import type { JSX } from 'preact';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Empty, Heading } from '../../dashboard/page/parts/basics.tsx';
import { CapsuleRow } from '../../dashboard/page/parts/capsule-row.tsx';
import { Field } from '../../dashboard/page/parts/controls.tsx';
import type { ViewProps } from '../../dashboard/page/route.ts';

const LIMIT = 100;

export function TracePage({ route, scope }: ViewProps): JSX.Element {
  const target = route.query.target?.trim() ?? '';
  const loaded = useLive(async () => (target ? ask('trace', { ...scope, target, limit: LIMIT }) : []), target);
  const nothing = target ? (
    <Empty title="Nothing was decided about that" hint="Try its folder, or the end of its path." />
  ) : (
    <Empty title="Why is it this way?" hint="Name a file, a folder or a topic, such as `src/cart.ts` or `rounding`." />
  );
  return (
    <>
      <Heading title="Trace" lead="How a file or a topic came to be as it is, oldest first." />
      <search class="filters">
        <Field route={route} name="target" label="A file, folder or topic" type="search" focused />
      </search>
      <Await loaded={loaded}>
        {(capsules) =>
          capsules.length === 0 ? (
            nothing
          ) : (
            <>
              {capsules.length === LIMIT && <p class="meta">Only the latest {LIMIT} are shown.</p>}
              <ol class="card rows numbered">
                {capsules.map((capsule) => (
                  <CapsuleRow key={`${capsule.workspaceId} ${capsule.id}`} capsule={capsule} />
                ))}
              </ol>
            </>
          )
        }
      </Await>
    </>
  );
}
