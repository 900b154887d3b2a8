import { expect, test } from 'vitest';
import { eventsIn, fileOf, rewoundIn } from '../transcripts/support.ts';
import { says, session, user } from './entries.ts';

const turn = (name: string, parentUuid: string | null, prompt = name): object[] => [
  user(prompt, { uuid: name, parentUuid }),
  { ...says(name, 'Done.'), uuid: `${name} reply`, parentUuid: name },
];
const opening = [...turn('one', null), ...turn('two', 'one reply'), ...turn('three', 'two reply')];
const hook = { type: 'attachment', uuid: 'hook', parentUuid: 'one reply' };
const compaction = { type: 'system', subtype: 'compact_boundary', uuid: 'boundary', parentUuid: null };

test.each([
  ['goes on', turn('four', 'three reply'), []],
  ['goes back two turns', turn('four', 'one reply'), ['two', 'three']],
  ['goes back, with a hook before it', [hook, ...turn('four', 'hook')], ['two', 'three']],
  ['goes back and then on', [...turn('four', 'two reply'), ...turn('five', 'four reply')], ['three']],
  ['goes back to the start', turn('four', null), ['one', 'two', 'three']],
  ['follows a compaction', [compaction, ...turn('four', 'boundary')], []],
  ['is a plan in a fresh context', turn('four', null, 'Implement the following plan:\n\nA cart'), []],
  ['names an entry that is missing', turn('four', 'lost'), []],
])('a prompt that %s', async (_, later, rewound) => {
  expect(rewoundIn(await eventsIn(fileOf(session([...opening, ...later]))))).toEqual(rewound);
});

test('a file in which no entry has a parent holds no rewind', async () => {
  const file = fileOf(session([user('one'), says('a', 'Done.'), user('two')], { parentUuid: null }));
  expect(rewoundIn(await eventsIn(file))).toEqual([]);
});
