import type { JSX } from 'preact';
import { truncate, withoutMarkup } from '../../../base/text.ts';
import { originOf } from '../../../features/capsules/present.ts';
import { CAUSES } from '../../../features/guard/present.ts';
import type { Hit } from '../../../features/search/api.ts';
import type { CapsuleView } from '../../../protocol/capsule.ts';
import { ALL, currentRoute, href } from '../route.ts';
import { Prose, Tag } from './basics.tsx';

const TITLE_LIMIT = 200;

export function titleOf({ intent, decision, userText, assistantText }: CapsuleView): string {
  return truncate(intent || decision || userText || assistantText, TITLE_LIMIT);
}

export function CapsuleTags({ capsule }: { capsule: CapsuleView }): JSX.Element {
  const { decidedBy, supersededBy, failureMode } = capsule;
  return (
    <div class="meta">
      <span>{originOf(capsule, currentRoute().query.in === ALL)}</span>
      {supersededBy ? <Tag>replaced</Tag> : decidedBy && <Tag tone="info">decision</Tag>}
      {failureMode !== 'none' && <Tag tone="note">{CAUSES[failureMode]}</Tag>}
    </div>
  );
}

export function CapsuleRow({ capsule }: { capsule: CapsuleView & Partial<Hit> }): JSX.Element {
  const { id, decision, decidedBy, rationale, match, replacedBy } = capsule;
  const title = titleOf(capsule);
  const repeats = (text: string): boolean => title.toLowerCase().includes(text.slice(0, TITLE_LIMIT / 2).toLowerCase());
  const gist = [decision, rationale].filter((text) => !repeats(text)).join(' — ');
  const detail = decidedBy || !match || repeats(match.passage) ? gist : match.passage;
  const words = match?.words ?? [];
  return (
    <li>
      <a class="row" href={href('capsule', { id })} data-row>
        <h3>
          <Prose text={title} marks={words} />
        </h3>
        {detail && (
          <p>
            <Prose text={withoutMarkup(detail)} marks={words} />
          </p>
        )}
        {replacedBy && <p>Now: {replacedBy.decision}</p>}
        <CapsuleTags capsule={capsule} />
      </a>
    </li>
  );
}
