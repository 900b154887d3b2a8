import { homedir } from 'node:os';
import { dirname, sep } from 'node:path';
import type { z } from 'zod';
import { hash } from '../../base/hash.ts';
import { clip } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { CapsuleEntry } from '../../store/capsule-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import { redact } from '../../text/redact.ts';
import type { Leaving } from './api.ts';
import { BODY_LIMIT, parseBody, splitKey, TEXT_LIMIT } from './format.ts';
import type { Memory } from './memory.ts';
import { capsuleSchema, fixSchema, LIST_LIMIT, ruleSchema, type SharedCapsule } from './records.ts';

/** A record made here that is for sharing. */
export interface OwnRecord {
  /** Changes when the record does, and costs no read of the disk. */
  stamp: string;
  /** Undefined if it is past the format's limits. */
  prepare(): Leaving | undefined;
}

const USER_FOLDER = /(?<![\w.-])(?:\/(?:home|Users)\/|[A-Z]:\\Users\\)[\w.-]{1,64}/g;
const OUTSIDE_PROJECT = /^(?:[/\\~]|\.\.|[A-Za-z]:)/;

export function isForSharing({ source, decidedBy, foreign }: CapsuleEntry): boolean {
  return !foreign && (source === 'note' || source === 'checkpoint' || (source === 'turn' && decidedBy !== undefined));
}

/** Makes paths in the project relative, and hides whose home folder any other is in. */
function withoutLocalPaths(text: string, { manifest }: Workspace): string {
  const places = [...manifest.paths.map((path) => [path, '.'] as const), [homedir(), '~'] as const]
    .filter(([path]) => dirname(path) !== path && text.includes(path))
    .sort(([one], [other]) => other.length - one.length);
  let clean = text;
  for (const [path, short] of places) {
    const literal = path.replace(/[^\w/-]/g, '\\$&');
    clean = clean.replace(new RegExp(`(?<![\\w.-])${literal}(?:(\\${sep})|(?![\\w-]))`, 'g'), (_, slash = '') =>
      short === '.' && slash ? '' : short + slash,
    );
  }
  return clean.replace(USER_FOLDER, '~');
}

function cleaned<T extends object>(schema: z.ZodType<T>, value: object, workspace: Workspace): T | undefined {
  const body = JSON.stringify(value, (_name, field) => {
    if (Array.isArray(field)) return field.slice(0, LIST_LIMIT);
    return typeof field === 'string' ? clip(withoutLocalPaths(redact(field), workspace), TEXT_LIMIT) : field;
  });
  return body.length > BODY_LIMIT ? undefined : schema.safeParse(parseBody(body)).data;
}

/** A turn gives only its decision. Its intent is often the whole prompt, and its symbols come from all that was said. */
function sharedPartOf(capsule: Capsule): Record<keyof SharedCapsule, unknown> {
  const { tsMs, source, category, decision, decidedBy, rationale, rejected, agentKind, branch } = capsule;
  const [text, nextSteps] = source === 'turn' ? ['', []] : [capsule.assistantText, capsule.nextSteps];
  const touchedPaths = capsule.touchedPaths.filter((path) => !OUTSIDE_PROJECT.test(path));
  const said = [decision, rationale, text, ...rejected, ...touchedPaths].join('\n');
  const symbols = capsule.symbols.filter((symbol) => said.includes(symbol) && !OUTSIDE_PROJECT.test(symbol));
  const conclusion = { decision, decidedBy, rationale, rejected, nextSteps, text };
  return { tsMs, source, category, ...conclusion, symbols, touchedPaths, agentKind, branch };
}

function ownCapsule({ workspace }: Memory, id: string): OwnRecord | undefined {
  const entry = workspace.capsules.entries.get(id);
  if (!entry || !isForSharing(entry)) return undefined;
  return {
    stamp: entry.textHash,
    prepare() {
      const capsule = workspace.capsules.get(id);
      const record = capsule && cleaned(capsuleSchema, sharedPartOf(capsule), workspace);
      const kind = record?.source === 'turn' ? 'decision' : record?.source;
      return record && kind && { kind, text: record.text || record.decision, record };
    },
  };
}

function ownRule({ workspace, rules }: Memory, id: string): OwnRecord | undefined {
  const rule = rules.get(id);
  if (!rule || rule.origin || rule.retiredTsMs !== undefined) return undefined;
  return {
    stamp: hash(JSON.stringify(rule)),
    prepare() {
      const record = cleaned(ruleSchema, rule, workspace);
      return record && { kind: 'rule', text: record.text, record };
    },
  };
}

function ownFix({ workspace, fixes }: Memory, id: string): OwnRecord | undefined {
  const fix = fixes.get(id);
  if (!fix?.fix || fix.origin) return undefined;
  return {
    stamp: hash(JSON.stringify(fix)),
    prepare() {
      const record = cleaned(fixSchema, fix, workspace);
      return record && { kind: 'fix', text: `${record.error.message} → ${record.fix.summary}`, record };
    },
  };
}

export function ownRecord(memory: Memory, key: string): OwnRecord | undefined {
  const [log, id] = splitKey(key);
  return { capsule: ownCapsule, rule: ownRule, fix: ownFix }[log](memory, id);
}
