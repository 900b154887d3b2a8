import { expect, test } from 'vitest';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';
import { edit, failing, TOTAL_ERROR } from '../guard/play.ts';

const REQUEST = `Make coupons work in the cart. ${'Keep the rounding as it is today. '.repeat(8)}Do not touch the tax code.`;
const MINUTE_MS = 60_000;

/** A turn that was never answered, after one that was. */
async function stopMidTurn(box: Sandbox, agoMs: number) {
  const at = (step: number) => ({ ...box.session('cut'), sourceTsMs: Date.now() - agoMs - 10_000 + step * 1000 });
  await box.request('recordTurn', { ...at(0), userText: 'Rename the footer links', assistantText: 'Renamed them.' });
  await box.request('checkTurn', { ...at(1), text: REQUEST });
  await box.request('recordTool', { ...at(2), call: edit('src/cart.ts', 'total()', 'total(coupon)') });
  await box.request('recordTool', { ...at(3), call: failing() });
}

test('"carry on" in another agent gets the whole request, the changes and the failing check', async () => {
  const box = sandbox({ models: false });
  await stopMidTurn(box, 10 * MINUTE_MS);
  const { note, causes } = await box.request('checkTurn', { ...box.session('next', 'codex'), text: 'carry on' });
  expect(causes).toEqual(['handoff']);
  for (const part of [REQUEST, 'src/cart.ts', TOTAL_ERROR]) expect(note).toContain(part);
  expect(note).not.toContain('footer');
  expect((await box.cli(['handoff'])).stdout).toContain('Do not touch the tax code.');
});

test('a request of its own gets no hand-over', async () => {
  const box = sandbox({ models: false });
  await stopMidTurn(box, 10 * MINUTE_MS);
  const text = 'Continue the list in the README with the new flags';
  expect((await box.request('checkTurn', { ...box.session('next', 'codex'), text })).causes).toEqual([]);
});

test('an agent that is still at work is mentioned, and not handed over', async () => {
  const box = sandbox({ models: false });
  const next = box.session('next', 'codex');
  await box.request('startSession', { ...next, sourceTsMs: Date.now() - MINUTE_MS });
  await stopMidTurn(box, 0);
  const { note } = await box.request('checkTurn', { ...next, text: 'carry on' });
  expect(note).toContain('claude is still at work');
  expect(note).not.toContain(TOTAL_ERROR);
});
