import { describe, expect, test } from 'vitest';
import { extractLocally } from '../../../../src/features/capsules/extract/local.ts';
import type { Extract } from '../../../../src/protocol/capsule.ts';

const exchange = (userText: string, assistantText: string, previousReply?: string): Extract =>
  extractLocally({ userText, assistantText }, previousReply);

describe('a choice', () => {
  test('is parted into decision, reason, rejected option and next step', () => {
    const reply = "We'll use SQLite rather than Postgres because it needs no server. Next, add the migration.";
    expect(exchange('Use SQLite or Postgres?', reply)).toMatchObject({
      category: 'decision',
      intent: 'Use SQLite or Postgres?',
      decision: "We'll use SQLite rather than Postgres.",
      decidedBy: 'agent',
      rationale: 'it needs no server.',
      rejected: ['Postgres'],
      nextSteps: ['Add the migration.'],
    });
  });

  test.each([
    ["Let's go with Redis for sessions, not memcached.", 'Redis', ['memcached']],
    ['Actually, switch the queue from RabbitMQ to NATS.', 'NATS', ['RabbitMQ']],
    ['We decided on cursor pagination instead of offsets since rows move.', 'cursor', ['offsets']],
    ['Use zod for validation.', 'zod', []],
    ['I chose Fastify over Express for the gateway.', 'Fastify', ['Express']],
  ])("is the user's in %j", (prompt, option, rejected) => {
    expect(exchange(prompt, 'Done.')).toMatchObject({
      decision: expect.stringContaining(option),
      decidedBy: 'user',
      rejected,
    });
  });

  test('takes its reason from the next sentence', () => {
    const reply = 'Sure, let me look.\n\nI went with a token bucket. It allows short bursts. Redis was ruled out.';
    expect(exchange('Add rate limiting', reply)).toMatchObject({
      decision: 'I went with a token bucket.',
      rationale: 'It allows short bursts.',
    });
  });

  test.each([
    ['Since the app is small, I chose Zustand over Redux.', 'Zustand', 'the app is small.', ['Redux']],
    ['I considered Memcached but went with Redis, as we need pub/sub.', 'Redis', 'we need pub/sub.', ['Memcached']],
    ["We'll use sessions, not JWTs. JWTs outlive a logout.", 'sessions', 'JWTs outlive a logout.', ['JWTs']],
    [
      'Luxon is the best fit: it knows zones. Moment is old, so I ruled it out.',
      'Luxon',
      'it knows zones.',
      ['Moment'],
    ],
    ['I tried a mutex, but it hung. I ended up using a queue because it is fair.', 'queue', 'it is fair.', ['mutex']],
    ['We should deploy on Fly rather than EKS because we are two.', 'Fly', 'we are two.', ['EKS']],
    ['Added cursors to the list. Offsets were rejected because rows move.', 'cursors', 'rows move', ['Offsets']],
    [
      '## Decision\nA token bucket.\n## Why\nIt allows for short bursts of traffic.\n## Rejected\n- Fixed window',
      'bucket',
      'bursts',
      ['Fixed window'],
    ],
    ["I'm choosing Protobuf over JSON because it is small.", 'Protobuf', 'it is small.', ['JSON']],
    ["I'll cap it with an LRU rather than a TTL, because entries stay valid.", 'LRU', 'entries stay valid.', ['TTL']],
    ['**We will use BullMQ because it is small.**', 'BullMQ', 'it is small.', []],
    [
      "I'll drop polling since it is slow.\n\nReplaced polling with SSE because it is live.",
      'SSE',
      'it is live.',
      ['polling'],
    ],
  ])('is found whole in %j', (reply, option, reason, rejected) => {
    expect(exchange('Which way?', reply)).toMatchObject({
      decision: expect.stringContaining(option),
      decidedBy: 'agent',
      rationale: expect.stringContaining(reason),
      rejected,
    });
  });

  test.each(["Let's use Postgres because we already run it.", 'Postgres. We already run it.'])(
    'between two turns down the other: %j',
    (reply) => {
      expect(exchange('Redis or Postgres for the queue?', reply)).toMatchObject({
        rationale: expect.stringContaining('already run it'),
        rejected: ['Redis'],
      });
    },
  );

  test('does not take the work or the request after it for its reason', () => {
    expect(exchange('Use zod for validation. Add zod to the signup form.', 'Done.').rationale).toBe('');
    expect(exchange('Which?', "We'll use zod. I added zod to the form.").rationale).toBe('');
  });

  test("is nobody's while it is only advice, which is kept all the same", () => {
    expect(exchange('Which queue?', 'I recommend BullMQ over RabbitMQ since we run Redis.')).toMatchObject({
      decision: 'I recommend BullMQ over RabbitMQ.',
      decidedBy: undefined,
      rationale: 'we run Redis.',
    });
  });

  test('stands although its reason hedges', () => {
    expect(exchange('Which store?', "We'll use Postgres because Redis might lose writes.").decidedBy).toBe('agent');
  });

  test("is the agent's when it turns down what the user named", () => {
    const extract = exchange('Use moment for dates.', "I'll use date-fns instead of moment because it tree-shakes.");
    expect(extract).toMatchObject({ decidedBy: 'agent', rejected: ['moment'] });
  });
});

test.each([
  ['Maybe we should use Redis?', 'It might be the cache. Perhaps we could switch to Redis.'],
  ['Any ideas for the queue?', "I'd recommend Kafka. Would you like me to set it up?"],
  ['Find the bug', "I'll use that and then verify. I'll use grep to search the logs."],
  ['use sqlite or postgres', 'Let me check the schema first.'],
  ["I think we'll use Mongo, not sure", 'Options:\n- Use Mongo for events\n- We will use Postgres'],
  ['Why is it slow?', 'My guess is that the index is missing. The cause is probably the join.'],
])('a guess or an offer is no decision: %j', (prompt, reply) => {
  expect(exchange(prompt, reply)).toMatchObject({ decision: '', decidedBy: undefined });
});

test('a report of work gives the change and its cause, not the narration', () => {
  const assistantText = [
    "Sure, let me look at the cart.\n\nNow I'll run the tests:\n\n```sh\nWe decided to use this output\n```",
    'The root cause is that the cart total is rounded before tax is added.',
    'Let me fix that.',
    'Done! I moved the rounding of the total to `formatPrice`, after tax. All tests pass.',
    '## Next steps\n1. Backfill the old invoices\n2. Tell support',
  ].join('\n\n');
  const turn = { userText: 'Hi! The cart total is off by a cent. Can you fix it?', touchedPaths: ['src/cart.ts'] };
  expect(extractLocally({ ...turn, assistantText })).toMatchObject({
    category: 'fix',
    intent: 'The cart total is off by a cent. Can you fix it?',
    decision: 'I moved the rounding of the total to `formatPrice`, after tax.',
    decidedBy: undefined,
    rationale: 'The root cause is that the cart total is rounded before tax is added.',
    nextSteps: ['Backfill the old invoices', 'Tell support'],
    symbols: ['src/cart.ts', 'formatPrice'],
    userSymbols: [],
  });
});

describe('agreement', () => {
  test('takes its intent from the offer', () => {
    const offer = 'The logs grow without limit. Want me to add rotation to the access log?';
    expect(exchange('Yes, do that', 'Done.', offer).intent).toBe('Add rotation to the access log.');
  });

  test('keeps what the prompt adds to the offer', () => {
    const { intent } = exchange('Yes, and keep ten files', 'Done.', 'Shall I rotate the access log?');
    expect(intent).toBe('Rotate the access log. Keep ten files');
  });

  test("turns a recommendation into the user's decision", () => {
    const offer = 'I recommend using Vite instead of webpack because it starts faster. Shall I set it up?';
    expect(exchange('ok go ahead', 'Done.', offer)).toMatchObject({ decidedBy: 'user', rejected: ['webpack'] });
  });

  test('finds an option by its number', () => {
    const offer = '**Option 1: poll the API**\n1. Add a timer\n2. Add a cache\n\n**Option 2: webhooks**\nWhich?';
    expect(exchange('option 2 please', 'Done.', offer)).toMatchObject({ decision: 'webhooks', decidedBy: 'user' });
  });

  test.each([
    ['the second one', '1. Keep the cron job\n2. Move to a delayed queue\nWhich?', 'Move to a delayed queue'],
    ['that works for me', "Updates flow one way, so I'd use SSE. OK?", 'Use SSE.'],
  ])('%j settles what it answers', (prompt, offer, decision) => {
    expect(exchange(prompt, 'Done.', offer)).toMatchObject({ decision, decidedBy: 'user' });
  });

  test('is not read into thanks', () => {
    expect(exchange('great, thanks', 'Glad to help.', 'I recommend Vite.').decidedBy).toBeUndefined();
  });
});

describe('tool outcomes', () => {
  const failed = { command: 'npm test', ok: false, check: 'test', error: 'TypeError: total is undefined' } as const;
  const turn = { userText: 'Fix the cart', assistantText: 'I changed the getter in cart.ts, and all tests pass.' };

  test('overrule a claim of success', () => {
    expect(extractLocally({ ...turn, toolOutcomes: [failed] })).toMatchObject({
      decision: 'I changed the getter in cart.ts',
      failureMode: 'false_progress',
      nextSteps: ['`npm test` fails: TypeError: total is undefined'],
    });
  });

  test('let it stand when the check passed in the end', () => {
    const toolOutcomes = [failed, { ...failed, ok: true }];
    expect(extractLocally({ ...turn, toolOutcomes })).toMatchObject({ failureMode: 'none', nextSteps: [] });
  });

  test('count a check as passed when it passed together with another', () => {
    const toolOutcomes = [
      { ...failed, command: 'npm run lint', check: 'lint' },
      { command: 'npm run lint && npm test', check: 'test', ok: true },
    ] as const;
    expect(extractLocally({ ...turn, toolOutcomes: [...toolOutcomes] }).nextSteps).toEqual([]);
  });

  test('do not make an honest report a false one', () => {
    const assistantText = 'The build passes, but one test still fails.';
    expect(extractLocally({ ...turn, assistantText, toolOutcomes: [failed] }).failureMode).toBe('none');
  });
});

test("Waymark's own note, repeated by either side, is not remembered again", () => {
  const note = "[waymark] Decided on 2026-03-09. We'll use SQLite rather than Postgres.";
  const extract = exchange(`${note}\n\nAdd a health check`, `${note}\n\nAdded a health check at /healthz.`);
  expect(JSON.stringify(extract)).not.toContain('SQLite');
});

test('Windows line ends change nothing', () => {
  const reply = '## Summary\nChanged these:\n- the parser\n- the lexer\n\nNext steps:\n- ship it\n';
  expect(exchange('Tidy up', reply.replaceAll('\n', '\r\n'))).toEqual(exchange('Tidy up', reply));
});

test('labelled paragraphs are taken as they stand', () => {
  const reply =
    'Decision: Retry twice. Then give up\n\n**Rationale:** The API bills each call\n\nNext steps:\n- Log the failures';
  expect(exchange('Handle timeouts', reply)).toMatchObject({
    decision: 'Retry twice. Then give up',
    rationale: 'The API bills each call',
    nextSteps: ['Log the failures'],
  });
});

test('a question is remembered by its answer, with the yes or no', () => {
  const reply =
    'No. The rule is an exact match on the path.\n\nThe regex form is now slower for this rule, but it matches a slash.';
  expect(exchange('Does the rule match a trailing slash?', reply).decision).toBe(
    'No. The rule is an exact match on the path.',
  );
});

test('agreeing to a vague offer takes its intent from the proposal before it', () => {
  const offer = 'The overlay swallows clicks. The fix is to wrap the image in its own link. Shall I go ahead?';
  expect(exchange('go ahead', 'Done.', offer).intent).toBe('The fix is to wrap the image in its own link.');
});

test.each([
  "I'll add the logout route next.",
  'After that we need to add the logout route.',
  'A follow-up would be to add the logout route.',
])('%j is a next step', (step) => {
  expect(exchange('Add login', `Added the login route. ${step}`).nextSteps).toEqual(['Add the logout route.']);
});

test('a reason that comes before "so I used" is the reason', () => {
  expect(exchange('Parse the feed', 'The feed is not valid XML, so I switched to htmlparser2.')).toMatchObject({
    decision: 'I switched to htmlparser2.',
    rationale: 'The feed is not valid XML.',
  });
});

test.each([
  "I'm staying hands-off until the build reports back.",
  "I'll keep pushing to the same branch.",
  'Using `deploy-helper` because this is about releases.',
  'I replaced the two copies of the menu markup with one include.',
])('%j settles nothing', (reply) => {
  expect(exchange('Carry on', reply).decidedBy).toBeUndefined();
});
