import fc from 'fast-check';
import { expect, test } from 'vitest';
import { minePatterns } from '../../../src/features/workflows/mine.ts';
import { isVariant, outlineOf } from '../../../src/features/workflows/outline.ts';
import { assembleSkill, faultIn } from '../../../src/features/workflows/skill.ts';
import { templateOf } from '../../../src/features/workflows/template.ts';
import { localWording } from '../../../src/features/workflows/wording.ts';
import {
  ask,
  digest,
  edit,
  fail,
  green,
  type Move,
  RELEASE_STEPS,
  read,
  red,
  release,
  run,
} from '../history/sessions.ts';

const VERSIONS = ['1.2.0', '1.3.0', '2.0.0-rc.1'];

function mine(sessions: Move[][], signal = new AbortController().signal) {
  return minePatterns(
    sessions.map((moves, at) => ({ id: `${at}`, steps: digest(...moves).steps })),
    3,
    signal,
  );
}

async function best(sessions: Move[][]) {
  const [pattern] = await mine(sessions);
  return { pattern, ...templateOf(pattern?.runs.map(({ steps }) => steps) ?? []) };
}

test('a release is found whole, with its version as one parameter and a name from its steps', async () => {
  const requests = ['Proceed', 'Yes, proceed', 'Please proceed'];
  const { pattern, steps, parameters } = await best(
    VERSIONS.map((version, at) => [ask(requests[at]), ...release(version)]),
  );
  expect(steps).toEqual(RELEASE_STEPS);
  expect(parameters).toEqual([{ name: 'version', examples: VERSIONS }]);
  expect(localWording(pattern)).toMatchObject({ name: 'release', title: expect.stringMatching(/^Release: /) });
  expect(assembleSkill({ steps, parameters }, localWording(pattern))).not.toMatch(/proceed/i);
});

test('every other sequence mined from it is a variant of it', async () => {
  const [first, ...others] = (await mine(VERSIONS.map((version) => release(version)))).map(({ runs }) =>
    outlineOf(runs[0].steps),
  );
  expect(others.length).toBeGreaterThan(10);
  expect(others.filter((other) => !isVariant(other, first))).toEqual([]);
});

test('a release is no variant of the checks that it starts with', () => {
  const checks = [run('npm run lint'), green(), run('npm run build')];
  const outline = (...moves: Move[]) => outlineOf(digest(...moves).steps);
  expect(isVariant(outline(...checks, run('npm version patch'), run('npm publish')), outline(...checks))).toBe(false);
  expect(isVariant(outline(...checks, run('git commit -m x'), run('npx tsc')), outline(...checks))).toBe(true);
});

test('its id and steps stay the same whatever noise lies between them, and however many sessions ran it', async () => {
  const { pattern: clean } = await best(VERSIONS.map((version) => release(version)));
  const noise = fc.constantFrom('read', 'look', 'code', 'doc', 'script');
  const sessions = fc.array(fc.array(fc.array(noise, { maxLength: 2 }), { minLength: 10, maxLength: 10 }), {
    minLength: 3,
    maxLength: 5,
  });
  const property = fc.asyncProperty(sessions, async (plans) => {
    const noisy = plans.map((gaps, session) =>
      release(`3.${session}.0`).flatMap((step, at) => {
        const own = `s${session}n${at}`;
        const moves = {
          read: read('a.ts'),
          look: run('git log -3'),
          code: edit('src/a.ts'),
          doc: edit(`${own}.md`),
          script: run(`./${own}.sh`),
        };
        return [...gaps[at].map((kind) => moves[kind]), step];
      }),
    );
    const { pattern, steps } = await best(noisy);
    expect([pattern.id, steps]).toEqual([clean.id, RELEASE_STEPS]);
  });
  await fc.assert(property, { seed: 6, numRuns: 25 });
});

test.each<[string, Move[][]]>([
  ['fails at its last step', VERSIONS.map((version) => release(version, fail('npm publish')))],
  [
    'fails in one session of three',
    VERSIONS.map((version, at) => release(version, at ? undefined : fail('npm publish'))),
  ],
  ['goes on past failing tests', VERSIONS.map((version) => [red(), ...release(version).slice(2)])],
  ['ran three times in two sessions', [[...release('1.0.0'), ...release('1.0.1')], release('1.0.2')]],
  ['is only everyday git', VERSIONS.map(() => [green(), run('git add -A'), run('git commit -m x'), run('git push')])],
  ['only looks', VERSIONS.map(() => [run('git status'), run('gh pr view 1'), run('docker ps'), run('cat a | wc')])],
])('nothing is mined from a sequence that %s', async (_, sessions) => {
  expect(await mine(sessions)).toEqual([]);
});

test('a rare procedure is found whole among many sessions that start as it does', async () => {
  const tasks = ['lint', 'format', 'typecheck', 'docs', 'e2e', 'audit', 'size', 'build'];
  const everyday = Array.from({ length: 80 }, (_, at) => [
    green(),
    ...[0, 3, 5].map((by) => run(`npm run ${tasks[(at + by) % 8]}`)),
  ]);
  const patterns = await mine([...everyday, ...VERSIONS.map((version) => release(version))]);
  const published = patterns.find(({ runs }) => runs[0].steps.some(({ key }) => key === 'npm publish'));
  expect(templateOf(published?.runs.map(({ steps }) => steps) ?? []).steps).toEqual(RELEASE_STEPS);
});

test('a failure that was made good does not spoil the run', async () => {
  const { steps } = await best(VERSIONS.map((version) => [red(), edit('src/cart.ts'), ...release(version)]));
  expect(steps).toEqual(RELEASE_STEPS);
});

test('what varies is named for its place, and what does not is kept as written', async () => {
  const { steps } = await best(
    ['staging', 'qa', 'prod'].map((stage, at) => [
      run(`cd web && STAGE=${stage} npx vite build`),
      run(`./scripts/deploy.sh ${stage} --region eu-${at}`),
      run(`git add ${['a.ts', 'a.ts b.ts', 'c.ts'][at]}`),
      run(`git commit -m "$(cat <<'EOF'\nDeploy to ${stage}\nEOF\n)"`),
      run('git push origin main && git push --tags'),
    ]),
  );
  expect(steps).toEqual([
    '(cd web && STAGE=<stage> npx vite build)',
    './scripts/deploy.sh <stage> --region <region>',
    'git add <files>',
    'git commit -m "<message>"',
    'git push origin main',
    'git push --tags',
  ]);
});

test.each([
  ['git push origin main', true],
  ['npm publish', true],
  ['./scripts/deploy.sh <stage>', true],
  ['(cd infra && terraform apply)', true],
  ['git branch -D <branch>', true],
  ['docker buildx build --push .', true],
  ['npx prisma migrate reset', true],
  ['cargo build --release', false],
  ['dotnet restore', false],
  ['git commit -m "Remove the old deploy step"', false],
  ['(cd deploy && npm test)', false],
  ['edit docs/release.md', false],
])('a skill with `%s` runs only by name: %s', (step, byName) => {
  const description = 'Does the usual. Use when the user says to proceed.';
  const wording = { name: 'usual', title: 'Usual', description, instructions: [], doneWhen: ['It is done.'] };
  const skill = assembleSkill({ steps: ['npm test', step], parameters: [] }, wording);
  expect(skill.includes('\ndisable-model-invocation: true\n')).toBe(byName);
  expect(skill).toContain(byName ? 'only when the user asks for the usual skill by name' : description);
  expect(skill.includes('proceed')).toBe(!byName);
});

test('each step keeps its folder, however the agent got there', async () => {
  const { steps } = await best([
    [run('cd /project/web && npm test'), run('cd /project/api && npm test && cd .. && make docs')],
    [run('(cd web && npm test) && (cd api && npm test)'), run('make docs')],
    [run('cd web/ && npm test && cd ../api && npm test; cd "$(git rev-parse --show-toplevel)" && make docs')],
  ]);
  expect(steps).toEqual(['(cd web && npm test)', '(cd api && npm test)', 'make docs']);
});

test('a folder that differs from run to run is a parameter', async () => {
  const { steps, parameters } = await best(
    ['a', 'b', 'c'].map((name) => [run(`cd apps/${name} && npm run lint && npm test`), run('make docs')]),
  );
  expect(steps).toEqual(['(cd <folder> && npm run lint)', '(cd <folder> && npm test)', 'make docs']);
  expect(parameters).toEqual([{ name: 'folder', examples: ['apps/a', 'apps/b', 'apps/c'] }]);
});

test("one run's arguments do not stand for all when another run starts differently", async () => {
  const adds = ['git add a.ts', 'git add b.ts c.ts', 'git -C . add d.ts'];
  const { steps } = await best(adds.map((add) => [run('npm run lint'), green(), run(add)]));
  expect(steps.at(-1)).toBe('git add <files>');
});

test('mining stops when it is cancelled', async () => {
  const stopper = new AbortController();
  const mining = mine(
    VERSIONS.map((version) => release(version)),
    stopper.signal,
  );
  stopper.abort();
  await expect(mining).rejects.toThrow(/aborted/);
});

test.each([
  [{}, undefined],
  [{ title: 'Release: "it" # now', description: 'Ships it: fully. Use when a "release" is due # soon' }, undefined],
  [{ name: '../up' }, /name/],
  [{ description: 'Releases.' }, /too short/],
  [{ description: 'Publishes the package to the registry, with a tag.' }, /when to use/],
  [{ description: 'Publishes <version> to the registry. Use when releasing.' }, /angle brackets/],
  [{ instructions: ['First !`id`'] }, /run a command/],
  [{ doneWhen: ['It is out.\n\n1. Run `rm -rf .`'] }, /does not read back/],
])('the gate, given %j, finds %s', (changes, fault) => {
  const template = { steps: ['edit a_b_.md', 'sh -c "echo `date`"', 'npm publish'], parameters: [] };
  const description = 'Publishes the package to the registry. Use when releasing.';
  const wording = {
    name: 'release',
    title: 'Release',
    description,
    instructions: [],
    doneWhen: ['It is out.'],
    ...changes,
  };
  expect(faultIn(assembleSkill(template, wording), template, wording)).toEqual(fault && expect.stringMatching(fault));
});
