import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import type { Fact, FactExport, FactKind } from './api.ts';

const START = '<!-- waymark:facts -->';
const END = '<!-- /waymark:facts -->';
const TITLES: Record<FactKind, string> = { rule: 'Rules', decision: 'Decisions', trap: 'Traps', howto: 'How-tos' };

function blockOf(facts: Fact[]): string[] {
  const line = ({ text, reason }: Fact): string =>
    `- ${oneLine([text, reason && `Why: ${reason}`].filter(Boolean).join(' ')).replaceAll('<!--', '&lt;!--')}`;
  const sections = Object.entries(TITLES).flatMap(([kind, title]) => {
    const own = facts.filter((fact) => fact.kind === kind).sort((one, other) => one.tsMs - other.tsMs);
    return own.length > 0 ? ['', `### ${title}`, '', ...own.map(line)] : [];
  });
  return [START, '## Project facts', '', '`waymark facts export` rewrites this block.', ...sections, END];
}

/** Puts the facts into the marked block of the checkout's `AGENTS.md`, and changes no byte outside it. */
export function exportFacts(root: string, facts: Fact[], write: boolean): FactExport {
  const path = join(root, 'AGENTS.md');
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const before = bytes.toString();
  if (!bytes.equals(Buffer.from(before)) || before.includes('\0'))
    throw new UserError(`${path} is not UTF-8 text. Save it as that.`);
  const [starts, ends] = [START, END].map((mark) => before.split(mark).length - 1);
  const [from, to] = [before.indexOf(START), before.indexOf(END)];
  if (starts !== ends || Number(starts) > 1 || from > to)
    throw new UserError(`${path} should have ${START} once and ${END} after it, or neither. Mend it and try again.`);
  const newline = before.includes('\r\n') ? '\r\n' : '\n';
  const block = blockOf(facts).join(newline);
  const gap = before.trim() === '' ? '' : newline.repeat(before.endsWith('\n') ? 1 : 2);
  const added = facts.length > 0 ? before + gap + block + newline : before;
  const after = from < 0 ? added : before.slice(0, from) + block + before.slice(to + END.length);
  // In place, because the file is often a link to another agent's.
  if (write && after !== before) writeFileSync(path, after);
  return { path, before, after, facts: facts.length };
}
