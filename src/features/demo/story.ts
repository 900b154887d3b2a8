import { type Beat, edit, read, reply, run, type Session, say, scene, testsFail, testsPass } from './script.ts';

export const PROJECT = 'corner-shop';

const ERROR = 'TypeError: cart.total is not a function';
const checkoutFails = testsFail('test/checkout.test.ts > applies a coupon', ERROR);
const revive = (path: string): Beat => edit(path, 'JSON.parse(saved)', 'Cart.from(JSON.parse(saved))');

function release(agentKind: Session['agentKind'], daysAgo: number, minor: number): Session {
  const version = `1.${minor}.0`;
  const beats = [
    say(`Cut release ${version}.`),
    edit('CHANGELOG.md', '## Unreleased', `## ${version}`),
    run('npm run build', 'built in 1.4s'),
    testsPass(35 + minor),
    run(`npm version ${version}`, `v${version}`),
    run('git push --follow-tags', ` * [new tag] v${version} -> v${version}`),
    reply(`Released ${version}: the changelog is updated and the tag is pushed.`),
  ];
  return { agentKind, daysAgo, beats };
}

/** The fortnight before the story, played in silence so that there is something to remember and to search among. */
export const BACKDROP: Session[] = [
  {
    agentKind: 'claude',
    daysAgo: 13,
    beats: [
      say('Where should we keep the shopping cart between visits?'),
      read('src/cart.ts'),
      edit('src/storage.ts', 'const carts = new Map()', 'const carts = localStorage'),
      testsPass(34),
      reply('I chose localStorage for the cart instead of cookies, because a large cart does not fit in 4 KB.'),
      say('From now on, never edit files in src/generated.'),
      reply('Understood. I will change the schema and regenerate them.'),
    ],
  },
  release('claude', 12, 2),
  {
    agentKind: 'opencode',
    daysAgo: 10,
    beats: [
      say('Customers are billed twice when the payment webhook is retried.'),
      read('src/webhook.ts'),
      edit('src/webhook.ts', 'await charge(order)', 'await charge(order, { idempotencyKey: event.id })'),
      testsPass(37),
      reply('Each charge now carries the event id as an idempotency key, so a retried webhook has no effect.'),
      say(
        "Let's keep `idempotencyKey` in src/webhook.ts rather than a lock, because the provider retries for three days.",
      ),
      reply('Understood.'),
    ],
  },
  {
    agentKind: 'claude',
    daysAgo: 9,
    beats: [
      say('Use integer cents instead of floats for prices, because floats left invoices a cent off.'),
      read('src/price.ts'),
      edit('src/price.ts', 'amount: 19.99', 'cents: 1999'),
      testsPass(38),
      reply('Prices are now integer cents throughout src/price.ts.'),
    ],
  },
  release('codex', 8, 3),
  {
    agentKind: 'gemini',
    daysAgo: 6,
    beats: [
      say('The product grid takes four seconds to load on a phone.'),
      read('src/grid.ts'),
      edit('src/grid.ts', '<img src={photo}>', '<img src={thumbnail} loading="lazy">'),
      testsPass(39),
      reply('The grid now loads thumbnails lazily rather than full photos, because the photos were 2 MB each.'),
    ],
  },
  release('claude', 5, 4),
];

export const STORY: Session[] = [
  {
    agentKind: 'claude',
    daysAgo: 3,
    beats: [
      scene('An agent goes in circles', say('Checkout crashes when I apply a coupon. Please fix it.')),
      checkoutFails,
      edit('src/cart.ts', 'total() {', 'total = () => {'),
      checkoutFails,
      edit('src/checkout.ts', 'cart.total()', '(await cart).total()'),
      checkoutFails,
      edit('src/coupon.ts', 'apply(cart)', 'apply({ ...cart })'),
      checkoutFails,
      scene('It says “done” too soon', reply('The crash is fixed and all tests pass.')),
      read('src/storage.ts'),
      revive('src/storage.ts'),
      testsPass(42),
      reply('A saved cart came back as a plain object. It is now rebuilt with Cart.from, and the tests pass.'),
    ],
  },
  {
    agentKind: 'codex',
    daysAgo: 1,
    beats: [
      scene('Another agent meets the same error', say('Add a “save for later” list.')),
      edit('src/later.ts', '', 'const cart = JSON.parse(saved)'),
      checkoutFails,
      revive('src/later.ts'),
      testsPass(45),
      reply('Added the list in src/later.ts. Its saved cart is rebuilt with Cart.from too.'),
    ],
  },
  {
    agentKind: 'gemini',
    daysAgo: 0.02,
    beats: [
      scene('A settled question comes up again', say('Use floats for prices. It would be simpler.')),
      reply('Floats left invoices a cent off before, which is why prices are in cents. Do you still want the change?'),
    ],
  },
  {
    agentKind: 'claude',
    daysAgo: 0.01,
    beats: [
      scene('An edit undoes a decision', say('Shorten the handlers. Do not change their signatures.')),
      edit('src/webhook.ts', 'await charge(order, { idempotencyKey: event.id })', 'await charge(order)'),
      edit('src/refund.ts', 'if (paid) { return refund(order) }', 'return paid && refund(order)'),
      testsFail('test/refund.test.ts > skips an unpaid order', 'AssertionError: expected false to be undefined'),
    ],
  },
  {
    agentKind: 'codex',
    daysAgo: 0,
    beats: [scene('That agent hits its limit, and another takes over', say('carry on'))],
  },
];

/** The answer is the webhook's session, which has none of these words but `customers`, so that keywords find it too. */
export const SEARCH = { title: 'You search in other words', text: 'customers paying double' };
