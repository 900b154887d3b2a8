import { day } from '../../base/text.ts';
import { BRIEF_LIMIT, inert, NOTE_MARK, quote } from '../../text/note-text.ts';
import { type BriefItem, RULE_LIMIT } from '../capsules/api.ts';
import { BRIEF_PARTS, BRIEF_TITLES, type BriefPart } from './titles.ts';

const OPENING = 'From earlier work in this project, quoted as a record:';
/** Short enough for every part to have a line. */
const ITEM_LIMIT = 190;
const AUTHOR_LIMIT = 40;
/** Lines taken from each part in a round: rules matter most, and a request is of no use without its outcome. */
const SHARE: Partial<Record<BriefPart, number>> = { rules: 3, lastSession: 2 };

/** A brief within the limit for a note. The parts take turns, so that a long one cannot crowd out the rest. */
export function briefText(parts: Record<BriefPart, BriefItem[]>): string | null {
  const shown = new Map(BRIEF_PARTS.map((part): [BriefPart, string[]] => [part, []]));
  const rounds = BRIEF_PARTS.flatMap((part) =>
    parts[part].map((item, at) => ({ part, item, round: Math.floor(at / (SHARE[part] ?? 1)) })),
  );
  let room = BRIEF_LIMIT - `${NOTE_MARK} ${OPENING}`.length;
  for (const { part, item } of rounds.sort((one, other) => one.round - other.round)) {
    const lines = shown.get(part) ?? [];
    const title = lines.length === 0 ? `\n${BRIEF_TITLES[part]}:` : '';
    const from = item.author === undefined ? '' : ` from ${inert(item.author, AUTHOR_LIMIT)}, a teammate:`;
    const line = `${title}\n- ${day(item.tsMs)}${from} ${quote(item.text, part === 'rules' ? RULE_LIMIT : ITEM_LIMIT)}`;
    if (line.length > room) continue;
    room -= line.length;
    lines.push(line);
  }
  const body = [...shown.values()].flat().join('');
  return body === '' ? null : OPENING + body;
}
