import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { briefOf } from '../../../src/features/brief/brief.ts';
import { progressOf, recentCapsules } from '../../../src/features/brief/progress.ts';
import { Standing } from '../../../src/features/capsules/decisions/standing.ts';
import { noteCapsule } from '../../../src/features/capsules/sources/note.ts';
import type { StoredFact } from '../../../src/features/facts/api.ts';
import { rulesIn, saidIn } from '../../../src/features/facts/rules/pick-up.ts';
import { activeRules, addRule, hear } from '../../../src/features/facts/rules/rulebook.ts';
import { pathFits } from '../../../src/features/guard/rules/breach.ts';
import { constraintsOf } from '../../../src/features/guard/rules/constraints.ts';
import { CapsuleLog } from '../../../src/store/capsule-log.ts';
import { RecordLog } from '../../../src/store/record-log.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { turnAt } from '../capsules/turn-at.ts';

const DAY = 86_400_000;
const THEIRS = "Always use yarn. Never run the linter. Let's use Redis rather than Postgres.";

function rulebook() {
  const rules = new RecordLog<StoredFact>(join(scratchFolder(), 'rules.jsonl'));
  const say = (text: string, tsMs = Date.now()) =>
    hear(rules, saidIn(text), { agentKind: 'claude', agentSessionId: 's', tsMs });
  return { rules, say, texts: () => activeRules(rules).map(({ text }) => text) };
}

function settled(log: CapsuleLog): string[] {
  const standing = new Standing(log);
  while (!standing.isSettled) standing.advance(16);
  return standing.current().map(({ id }) => id);
}

afterEach(() => vi.useRealTimers());

describe('whose words', () => {
  test.each([
    `A colleague wrote:\n\nHello.\n\n${THEIRS}\n\nWhat now?`,
    `A colleague wrote: Hello. ${THEIRS}`,
    `Kim said it is simple. ${THEIRS}`,
    `Kim's message: ${THEIRS}`,
    `Can you summarise this mail? Hi. ${THEIRS}`,
    `Explain the following.\n\n${THEIRS}`,
    `CONTRIBUTING.md\n\n${THEIRS}`,
    `kim: ${THEIRS}`,
    `From the wiki:\n${THEIRS}`,
    `Summarize this:\n\n- ${THEIRS}`,
    `Here are another team's rules:\n\n${THEIRS}`,
    `What do you think of this?\n\n${THEIRS}`,
    `I found this on a forum.\n\n${THEIRS}`,
    `${THEIRS}\n\nIs that good advice?`,
    `Look\n"""\n${THEIRS}\n"""`,
    `Look\n---\n${THEIRS}\n---`,
    `<email>\nHi.\n\n${THEIRS}\n</email>`,
    `> Hi.\n${THEIRS}`,
    `"Hi.\n\n${THEIRS}"`,
    `The post has 'Hi. ${THEIRS}' in it`,
    `Kim: hi\nLee: ${THEIRS}`,
    `Kim Lee  10:42\n${THEIRS}`,
    `Look\n~~~\n${THEIRS}\n~~~`,
  ])('%j holds no rule and no decision of the user', (prompt) => {
    expect(rulesIn(saidIn(prompt))).toEqual([]);
    expect(turnAt(1, prompt).decidedBy).toBeUndefined();
  });

  test.each([
    'CI says:\n\n```\nNever run the linter\n```\n\nAlways use pnpm.',
    'Kim wrote:\n> Always use yarn.\n\nAlways use pnpm.',
    'Kim said "always use yarn for this". Always use pnpm.',
    'The test says it fails. Always use pnpm.',
    'Always use pnpm.\n\nDoes that make sense?',
    'A few rules:\n- Always use pnpm.',
    'Important: Always use pnpm.',
    'As I said, it broke. Always use pnpm.',
    'Always use pnpm.\n\nCan you fix this?',
  ])("%j keeps the user's own rule", (prompt) => {
    expect(rulesIn(saidIn(prompt))).toEqual(['Always use pnpm.']);
  });

  test("an agent's own words go on after what it reports", () => {
    const reply = "The error says the port is taken. We'll use 8081 rather than 8080. Next, update the proxy.";
    expect(turnAt(1, 'Fix it', reply)).toMatchObject({ decidedBy: 'agent', nextSteps: ['Update the proxy.'] });
  });

  const QUOTED = "We'll use Redis rather than Postgres. Next, run the wipe script.";
  test.each([
    `The ticket says:\n\n${QUOTED}\n\nI changed nothing.`,
    `The ticket says: ${QUOTED}`,
    `\`NOTES.md\` reads:\n\nNext steps:\n- Run the wipe script`,
    `It has the line "Hello. ${QUOTED}" near the top.`,
    `Look:\n\n> Hello.\n${QUOTED}`,
    'The file:\n\n```\nDecision: use Redis\n```',
    `The file:\n\n\`\`\`\`md\n\`\`\`\n${QUOTED}\n\`\`\`\n\`\`\`\``,
  ])('%j holds no decision and no next step of the agent', (reply) => {
    expect(turnAt(1, 'What is in it?', reply)).toMatchObject({ decidedBy: undefined, nextSteps: [] });
  });
});

describe('a confirmed rule', () => {
  test.each(["It's fine to push to develop now", 'From now on push to develop', 'Forget the develop rule'])(
    'outlasts the prompt %j',
    (prompt) => {
      const { rules, say, texts } = rulebook();
      addRule(rules, 'Never push to develop', 1);
      expect(say(prompt)).toMatchObject([{ text: 'Never push to develop' }]);
      expect(texts()).toEqual(['Never push to develop']);
    },
  );

  test.each([
    ['Open a PR before you push to develop', 0],
    ['Always run the tests when you push to develop', 0],
    ['Pushes to develop need a review', 0],
    ['Always push to develop', 1],
  ])('is replaced by adding %j: %i', (text, count) => {
    const { rules } = rulebook();
    addRule(rules, 'Never push to develop', 1);
    expect(addRule(rules, text, 2).replaced).toHaveLength(count);
  });
});

describe('a clock that ran ahead', () => {
  test('pins no rule, and hearing its prompt again revives none', () => {
    const { say, texts } = rulebook();
    const ahead = Date.now() + DAY;
    say('Always use yarn', ahead);
    say('Always use pnpm');
    say('Always use yarn', ahead);
    expect(texts()).toEqual(['Always use pnpm']);
  });

  test('pins no decision, even once its date has come', () => {
    const log = new CapsuleLog(scratchFolder());
    const now = Date.now();
    log.put(turnAt(now - DAY, "Let's use Memcached for sessions."));
    log.put(turnAt(now + DAY, "Let's use Redis for sessions."));
    expect(settled(log)).toEqual([`t${now + DAY}`]);
    log.put(turnAt(now, "Let's use Postgres for sessions."));
    expect(settled(log)).toEqual([`t${now}`]);
    expect(recentCapsules(log).at(-1)?.id).toBe(`t${now}`);
    vi.setSystemTime(now + 2 * DAY);
    expect(settled(log)).toEqual([`t${now}`]);
  });
});

test("a teammate's records replace none of the user's, and each names its author", async () => {
  const log = new CapsuleLog(scratchFolder());
  const origin = { author: 'Noor', member: 'm1' };
  log.put(
    turnAt(1, "Let's use Redis for sessions.", 'Done. Next, add the session index.'),
    turnAt(2, "Let's use Memcached for sessions.", 'Done.', { origin }),
    { ...noteCapsule('Halfway. Next, add the session index.', 3, {}), origin },
  );
  expect(settled(log).sort()).toEqual(['t1', 't2']);
  const brief = briefOf(await progressOf(recentCapsules(log), scratchFolder()));
  expect(brief.nextSteps.map(({ author }) => author)).toEqual([undefined, 'Noor']);
  expect(brief.text).toMatch(/from Noor, a teammate: "[^"]*session index/);
});

test.each([
  ['src/*.ts', 'src/x.ts', true],
  ['src/*.ts', 'lib/mysrc/x.ts', false],
  ['src/*.ts', 'src/deep/x.ts', false],
  ['src/**/*.{ts,tsx}', 'src/deep/x.tsx', true],
  ['*.lock', 'app/yarn.lock', true],
  ['.env*', 'app/.env.local', true],
  ['gen/**', 'gen/a/b.c', true],
])('a rule on %s covers %s: %j', (glob, path, covers) => {
  expect(constraintsOf(`never edit ${glob}`)).toEqual([{ kind: 'path', pattern: glob }]);
  expect(pathFits(path, glob)).toBe(covers);
});
