import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stanceOf, supersedes } from '../../../../src/features/capsules/decisions/stance.ts';
import { Standing } from '../../../../src/features/capsules/decisions/standing.ts';
import { CapsuleLog } from '../../../../src/store/capsule-log.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { turnAt } from '../turn-at.ts';

type Exchange = [string, string?];
const replaces = (earlier: Exchange, later: Exchange): boolean => {
  const [old, recent] = [turnAt(1, ...earlier), turnAt(2, later[0], later[1], { previousDecisionId: 't1' })];
  expect([old.decidedBy, recent.decidedBy]).not.toContain(undefined);
  return supersedes(stanceOf(recent), stanceOf(old));
};

const SQLITE: Exchange = [
  'Use SQLite or Postgres?',
  "We'll use SQLite rather than Postgres because it needs no server.",
];

test.each<[Exchange, Exchange]>([
  [SQLITE, ["Actually, let's use Postgres."]],
  [SQLITE, ['Writes lock up', 'Switched from SQLite to PostgreSQL because it takes concurrent writes.']],
  [["Let's use Redis for the session store."], ['We decided to use Memcached for sessions.']],
  [['Which queue for emails?', "We'll use RabbitMQ."], ['Use SQS for emails instead.']],
  [['We will store sessions in Redis.'], ['Reconsider this', "We'll store sessions in Postgres instead of Redis."]],
  [["Let's use moment."], ['Actually, use dayjs instead.']],
  [["Let's use Redis for caching."], ["We'll drop Redis."]],
  [
    ['Pick an auth scheme', 'I chose JWT tokens for auth.'],
    ['Change auth', 'Replaced JWT with session cookies.'],
  ],
  [['REST or GraphQL?', 'REST, because the clients are simple.'], ["We'll use GraphQL instead of REST."]],
  [
    ['Pick a logger', 'The best choice is pino.'],
    ['It breaks', "We're replacing pino with consola."],
  ],
  [['Retries?', "We'll set the retry limit to 3 because of quotas."], ["We'll set the retry limit to 5 instead of 3."]],
  [["We'll use JWT for login."], ['I changed my mind, use cookies for login instead.']],
  [
    ['Cache it', 'I added an LRU for the product list rather than Redis.'],
    ['We scaled out', 'I moved the product list cache to Redis because instances share it.'],
  ],
  [
    ['Uploads?', 'We will store uploads on local disk.'],
    ['They vanish', 'We will store uploads in S3.'],
  ],
  [
    ['Tune it', 'We decided to set the TTL to 5 minutes.'],
    ['Too stale', 'We decided to set the TTL to 30 seconds.'],
  ],
  [
    ['Which test runner?', 'We will use Jest.'],
    ['Which test runner should we use now?', 'We will use Vitest.'],
  ],
])('%j is replaced by %j', (earlier, later) => {
  expect(replaces(earlier, later)).toBe(true);
});

test.each<[Exchange, Exchange]>([
  [SQLITE, ["Let's use Postgres for analytics."]],
  [SQLITE, ["We'll stick with SQLite."]],
  [["Let's use Vitest for tests."], ["Let's use Playwright for browser tests."]],
  [["Let's use Redis for caching."], ['Use Postgres instead of Redis for the job queue.']],
  [["Let's use Redis for caching."], ["Let's use a short expiry time for caching."]],
  [["Let's use zod."], ["Let's use pino."]],
  [
    ['Uploads?', 'We will store uploads in S3.'],
    ['Format?', 'We will store uploads as compressed archives.'],
  ],
  [
    ['Which approach do you recommend?', 'We will use Jest.'],
    ['Which approach do you recommend?', 'We will use Redis.'],
  ],
])('%j stands beside %j', (earlier, later) => {
  expect(replaces(earlier, later)).toBe(false);
});

function follow(log: CapsuleLog): () => (string | undefined)[] {
  const standing = new Standing(log);
  log.onChange((change) => standing.notice(change));
  return () => {
    while (!standing.isSettled) standing.advance(2);
    return ['t1', 't2', 't3', 't4'].map((id) => log.get(id)?.supersededBy);
  };
}

const CHAIN = ['Redis', 'Memcached', 'Redis'].map((store, at) => turnAt(at + 1, `Let's use ${store} for sessions.`));
const UNRELATED = turnAt(4, "Let's use pino for logging.");

test('a chain of changes comes out the same in any order of import', () => {
  const orders = fc.shuffledSubarray([...CHAIN, UNRELATED], { minLength: 4 });
  const property = fc.property(orders, (capsules) => {
    const log = new CapsuleLog(scratchFolder());
    const successors = follow(log);
    for (const capsule of capsules) {
      log.put(capsule);
      successors();
    }
    expect(successors()).toEqual(['t2', 't3', undefined, undefined]);
  });
  fc.assert(property, { seed: 1, numRuns: 12 });
});

test('a choice stands again when its successor goes, and a restart rewrites nothing', () => {
  const folder = scratchFolder();
  const log = new CapsuleLog(folder);
  const successors = follow(log);
  log.put(...CHAIN, UNRELATED);
  successors();
  const { bytes } = log;
  follow(new CapsuleLog(folder))();
  expect(new CapsuleLog(folder).bytes).toBe(bytes);

  log.remove(['t2']);
  expect(successors()).toEqual([undefined, undefined, undefined, undefined]);
});
