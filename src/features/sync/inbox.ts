import type { z } from 'zod';
import { oneLine } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import { redact, redactDeep } from '../../text/redact.ts';
import type { StoredFact } from '../facts/api.ts';
import type { FixRecord } from '../guard/api.ts';
import { type Log, parseBody, splitKey, type ValidRow } from './format.ts';
import type { Memory } from './memory.ts';
import { capsuleSchema, fixSchema, ruleSchema, type SharedCapsule } from './records.ts';

/** Half of what a workspace may hold, so that the user can always add rules of their own. */
const MOST_FOREIGN_RULES = 100;

type Arrived<T> = T & { id: string; origin: NonNullable<Capsule['origin']> };

/** What some rows would do to the local logs. */
export interface Arrivals {
  capsules: Capsule[];
  rules: StoredFact[];
  fixes: FixRecord[];
  withdrawn: Record<Log, string[]>;
  rejected: number;
}

/** It has no session, so that it is never taken for part of one here. */
function toCapsule({ text, ...shared }: Arrived<SharedCapsule>): Capsule {
  const unsaid = { intent: '', userText: '', questions: [], userSymbols: [], failureSignals: [] };
  return { ...shared, ...unsaid, assistantText: text, failureMode: 'none', extractionMode: 'none' };
}

function read<T extends { tsMs: number }>(schema: z.ZodType<T>, row: ValidRow): Arrived<T> | undefined {
  const record = schema.safeParse(parseBody(row.body)).data;
  if (!record) return undefined;
  // A record from a clock that runs ahead would outrank what is decided here next, and its fix would not be offered.
  const tsMs = Math.min(record.tsMs, Date.now());
  const origin = { author: oneLine(redact(row.author)), member: row.member };
  return { ...redactDeep(record), tsMs, id: splitKey(row.key)[1], origin };
}

/** Validates and redacts `put` and `withdraw` rows, one for each key. None can replace or remove a record made here. */
export function arrivalsOf({ workspace, rules, fixes }: Memory, rows: ValidRow[]): Arrivals {
  const withdrawn: Arrivals['withdrawn'] = { capsule: [], rule: [], fix: [] };
  const arrivals: Arrivals = { capsules: [], rules: [], fixes: [], withdrawn, rejected: 0 };
  const foreignRules = rules.all().filter(({ origin, retiredTsMs }) => origin && retiredTsMs === undefined).length;
  const logs = { capsule: workspace.capsules, rule: rules, fix: fixes };

  const take: Record<Log, (row: ValidRow) => unknown> = {
    capsule(row) {
      const capsule = read(capsuleSchema, row);
      return capsule && arrivals.capsules.push(toCapsule(capsule));
    },
    rule(row) {
      const rule = read(ruleSchema, row);
      const held = rule && rules.get(rule.id);
      if (!rule || (!held && foreignRules + arrivals.rules.length >= MOST_FOREIGN_RULES)) return false;
      return arrivals.rules.push({
        ...rule,
        text: oneLine(rule.text),
        confirmed: false,
        retiredTsMs: held?.retiredTsMs,
      });
    },
    fix(row) {
      const fix = read(fixSchema, row);
      return fix && arrivals.fixes.push({ ...fix, sinceTsMs: Math.min(fix.sinceTsMs, fix.tsMs) });
    },
  };

  for (const row of rows) {
    const [log, id] = splitKey(row.key);
    const held = logs[log].get(id);
    if ((held && !held.origin) || workspace.capsules.forgotten.has(id)) continue;
    if (row.op === 'put' && !take[log](row)) arrivals.rejected++;
    if (row.op === 'withdraw' && held) withdrawn[log].push(id);
  }
  return arrivals;
}

/** Writes them to the logs. Doing it twice changes nothing. */
export function store({ workspace, rules, fixes }: Memory, arrivals: Arrivals): void {
  const { withdrawn } = arrivals;
  workspace.capsules.remove(withdrawn.capsule);
  if (withdrawn.rule.length > 0) rules.erase(({ id }) => withdrawn.rule.includes(id));
  if (withdrawn.fix.length > 0) fixes.erase(({ id }) => withdrawn.fix.includes(id));
  workspace.capsules.put(...arrivals.capsules);
  rules.put(...arrivals.rules);
  fixes.put(...arrivals.fixes);
}
