/** Tools that do one job, so that a project which uses one of them has no use for the others. */
const FAMILIES = [
  ['npm', 'pnpm', 'yarn', 'bun'],
  ['pip', 'uv', 'poetry', 'pipenv', 'pdm', 'conda'],
  ['jest', 'vitest', 'mocha'],
  ['pytest', 'unittest'],
  ['eslint', 'biome', 'oxlint'],
  ['mvn', 'gradle'],
  ['docker', 'podman'],
];
const ALIASES = new Map([
  ['pip3', 'pip'],
  ['maven', 'mvn'],
  ['mvnw', 'mvn'],
  ['gradlew', 'gradle'],
  ['docker-compose', 'docker'],
]);

/** Matches the name of any of these tools. */
export const TOOL = new RegExp(`\\b(?:${[...ALIASES.keys(), ...FAMILIES.flat()].join('|')})\\b`, 'i');

/** A program's or a tool's name, in the one spelling by which they are compared. */
export function toolName(word: string): string {
  const name = word.toLowerCase().replaceAll('`', '');
  return ALIASES.get(name) ?? name;
}

export function rivalsOf(tool: string): string[] {
  return FAMILIES.find((family) => family.includes(tool))?.filter((other) => other !== tool) ?? [];
}
