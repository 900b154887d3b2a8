import { describe, expect, it } from 'vitest';
import type { Cause, Finding } from '../../../src/protocol/verdict.ts';
import {
  causesOf,
  edit,
  failedFixes,
  failing,
  notesFor,
  Play,
  passing,
  read,
  readMissing,
  TOTAL_ERROR,
  times,
} from './play.ts';

const finding = (cause: Cause, more: Partial<Finding> = {}): Finding => ({
  cause,
  key: cause,
  text: `About ${cause}.`,
  evidence: [],
  ...more,
});

function hear(play: Play, findings: Finding[], event: object = { type: 'prompt', text: 'Go on' }) {
  play.others = findings;
  return play.send(event);
}

describe('the controller', () => {
  it('picks one finding, which a rediscovery may join', async () => {
    const note = await hear(new Play(), [finding('rediscovery'), finding('cost'), finding('decision_conflict')]);
    expect(note?.text).toBe('[waymark] About decision_conflict.\nAbout rediscovery.');
    expect(note?.causes).toEqual(['decision_conflict', 'rediscovery']);
  });

  it('keeps a rediscovery that does not fit for later', async () => {
    const play = new Play();
    const recalled = finding('rediscovery', { text: 'r'.repeat(200), capsuleIds: ['c1'] });
    expect((await hear(play, [finding('cost', { text: 'c'.repeat(900) }), recalled]))?.causes).toEqual(['cost']);
    expect((await hear(play, [recalled]))?.causes).toEqual(['rediscovery']);
  });

  it('lets every brief and every denial through', async () => {
    const play = new Play();
    for (const reason of ['new', 'compact']) {
      const brief = await hear(play, [finding('brief', { text: 'b'.repeat(4000) })], { type: 'session-start', reason });
      expect(brief?.text).toHaveLength(3000);
      const findings = [finding('decision_conflict'), finding('cost', { deny: true })];
      expect(await hear(play, findings, { type: 'before-tool', call: read('a.ts') })).toMatchObject({
        causes: ['cost'],
        deny: true,
      });
    }
  });

  it('says nothing for a cause that is off', async () => {
    const calls = [...times(3, () => failing()), ...failedFixes(3)];
    expect(causesOf(await notesFor(calls))).toEqual(['loop', 'retry_spiral']);
    expect(causesOf(await notesFor(calls, { off: ['loop'] }))).toEqual(['retry_spiral']);
  });

  it('waits before telling of a second loop', async () => {
    const play = new Play();
    expect(await play.run([...times(3, () => read('a.ts')), ...times(3, () => read('b.ts'))])).toHaveLength(1);
    expect(await play.run([...times(8, (n) => read(`f${n}.ts`)), ...times(3, () => read('c.ts'))])).toHaveLength(1);
  });

  it('says the same when it is restarted after every event', async () => {
    const calls = [
      ...times(4, () => failing()),
      ...failedFixes(6),
      ...times(4, () => readMissing('x.ts')),
      edit('a.ts', 'a', 'b'),
      passing(),
    ];
    const [steady, restarted] = [new Play(), new Play()];
    await steady.run(calls);
    for (const call of calls) {
      await restarted.run([call]);
      restarted.restart();
    }
    expect(steady.notes.size).toBe(4);
    expect([...restarted.notes.values()]).toEqual([...steady.notes.values()]);
    expect([...restarted.fixes.values()]).toEqual([...steady.fixes.values()]);
  });
});

describe('a turn that ends in a failure mode', () => {
  it.each([
    ['retry_spiral', [failing(), ...failedFixes(3)], 'I am stuck.', TOTAL_ERROR],
    ['retry_spiral', times(3, () => failing()), 'I am stuck.', 'has run 3 times'],
    ['false_progress', failedFixes(1), 'All tests pass.', TOTAL_ERROR],
    ['drift', times(3, () => readMissing('src/gone.ts')), 'I cannot find it.', 'src/gone.ts'],
  ])('is marked %s, and raised once at the next prompt', async (failureMode, toolCalls, reply, fact) => {
    const play = new Play();
    await play.turn('Fix the cart', reply, { toolCalls });
    expect(play.lastTurn).toMatchObject({ failureMode, evaluation: { outcomeHint: 'stalled' } });
    const note = await play.prompt('What next?');
    expect(note?.causes).toEqual([failureMode]);
    expect(note?.text).toContain(fact);
    await play.turn('What next?', 'Nothing.');
    expect(await play.prompt('And then?')).toBeNull();
  });

  it('is not raised if the agent was told', async () => {
    const play = new Play();
    await play.prompt('Fix the cart');
    await play.run([failing(), ...failedFixes(3)]);
    expect(await play.prompt('What next?')).toBeNull();
    expect(play.lastTurn).toMatchObject({ failureMode: 'retry_spiral' });
  });

  it('is not one whose trouble was overcome', async () => {
    const play = new Play();
    await play.turn('Fix the cart', 'All tests pass.', {
      toolCalls: [failing(), ...failedFixes(3), edit('b.ts', 'a', 'b'), passing()],
    });
    expect(play.lastTurn).toMatchObject({ failureMode: 'none', evaluation: { outcomeHint: 'progressed' } });
    expect(await play.prompt('What next?')).toBeNull();
  });
});

describe("a turn's evaluation", () => {
  it('is calm for sound work', async () => {
    const play = new Play();
    await play.turn('Round the total in src/cart.ts to whole cents', 'Done.', {
      toolCalls: [read('src/cart.ts'), edit('src/cart.ts', 'a', 'b'), passing()],
    });
    expect(play.lastTurn?.evaluation).toMatchObject({
      intensity: 0,
      state: 'stable',
      flags: [],
      coach: { verificationRigour: 1 },
    });
  });

  it('has every channel and score move in a session that goes wrong', async () => {
    const play = new Play();
    await play.turn('Look at the cart', 'Yes.', { usage: { tokensInput: 1000 } });
    await play.prompt("That's wrong, look at the cart in src/total.ts");
    const churn = times(6, (n) => [edit('src/cart.ts', `v${n}`, `v${n + 1}`), failing()]);
    await play.run([
      ...times(9, (n) => edit(`src/f${n}.ts`, 'a', 'b')),
      ...times(2, () => readMissing('x.ts')),
      ...churn,
    ]);
    await play.turn("That's wrong, look at the cart in src/total.ts", 'Done.', { usage: { tokensInput: 9000 } });
    const { channels = {}, coach = {}, state, flags } = play.lastTurn?.evaluation ?? {};
    for (const [name, value] of Object.entries({ ...channels, ...coach })) expect(value, name).toBeGreaterThan(0);
    expect(Object.keys(channels)).toHaveLength(10);
    expect(state).toBe('intervene');
    expect(flags).toEqual(expect.arrayContaining(['retry_loop', 'high_churn', 'cost_spike']));
  });
});

describe('what happened after a note', () => {
  const spiral = [failing(), ...failedFixes(3)];

  it.each([
    ['ended', [...spiral, edit('b.ts', 'a', 'b'), passing()]],
    ['continued', [...spiral, ...failedFixes(2, 3)]],
    ['unknown', [...spiral, read('a.ts')]],
    ['continued', times(4, () => read('a.ts'))],
    ['ended', [...times(3, () => read('a.ts')), ...times(8, (n) => read(`f${n}.ts`))]],
  ])('is logged as %s', async (next, calls) => {
    const play = new Play();
    await play.run(calls);
    expect([...play.notes.values()][0]).toMatchObject({ delivered: true, next });
  });
});
