import { isDeepStrictEqual } from 'node:util';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { parse, stringify } from 'yaml';
import type { Template } from './template.ts';
import type { Wording } from './wording.ts';

/** The Agent Skills format's limit, and the least that can say both what and when. */
const DESCRIPTION = { shortest: 40, longest: 1024 };
/** An agent reads the whole skill each time it uses it. */
const SKILL_LIMIT = 10_000;
const SKILL_NAME = /^[a-z\d]+(?:-[a-z\d]+)*$/;
const EDIT = 'edit ';

/** A command or an option that sends something off the machine, or destroys something. */
const FAR_REACHING =
  /(?<![a-z]|(?:^| )--?)(?:push|publish|release|goreleaser|deploy|ship|upload|promote|rollout|apply|scp|rsync|ssh|gh|aws|az|gcloud|kubectl|helm|vercel|netlify|flyctl|wrangler|rm|rimraf|remove|delete|destroy|drop|prune|purge|wipe|clean|reset|git restore|down|uninstall)(?![a-z])| (?:--(?:force|delete|hard|prod|push|publish)\b|-D\b)/;

/** Whether a procedure pushes, publishes or deletes. No agent should start such a one on a guess. */
export function isByNameOnly({ steps }: Template): boolean {
  const commands = steps.filter((step) => !step.startsWith(EDIT));
  // Neither a folder's name nor a message is something that a step does.
  return commands.some((step) => FAR_REACHING.test(step.replace(/^\(cd \S+|(?<= -a?m )".*?"|<[\w-]+>/g, '')));
}

/** What a client reads to choose a skill. Claude Code obeys the flag, and the others read the description. */
export function frontMatter(template: Template, { name, description }: Wording): { name: string; description: string } {
  if (!isByNameOnly(template)) return { name, description };
  const [what = ''] = description.split(/\bUse (?:\w+ ){0,2}(?:when|whenever|before|after)\b/i);
  const when = `It may push, publish or delete, so use it only when the user asks for the ${name} skill by name.`;
  return { name, description: `${what.trim()} ${when}`.trim(), ...{ 'disable-model-invocation': true } };
}

/** Inline code that no backtick inside can close. */
function code(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const fence = '`'.repeat(longest + 1);
  return longest > 0 ? `${fence} ${text} ${fence}` : fence + text + fence;
}

export function assembleSkill(template: Template, wording: Wording): string {
  const { steps, parameters } = template;
  const { title, instructions, doneWhen } = wording;
  const numbered = steps.map((step, index) => {
    const action = step.startsWith(EDIT) ? `Edit ${code(step.slice(EDIT.length))}.` : `Run ${code(step)}.`;
    return `${index + 1}. ${action} ${instructions[index] ?? ''}`.trimEnd();
  });
  const explained = parameters.map(
    ({ name, examples }) => `- ${code(`<${name}>`)}, such as ${examples.map(code).join(' or ')}`,
  );
  const blocks = [
    `---\n${stringify(frontMatter(template, wording), { lineWidth: 0 })}---`,
    `# ${title}`,
    ...(explained.length > 0 ? ['## Parameters', explained.join('\n')] : []),
    '## Steps',
    numbered.join('\n'),
    '## Done when',
    doneWhen.map((criterion) => `- ${criterion}`).join('\n'),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** Reads a skill as a client would: its front matter, and the code that opens each numbered item. */
function readBack(skill: string): { front: unknown; steps: (string | undefined)[] } {
  const end = skill.indexOf('\n---\n');
  const lists = fromMarkdown(skill.slice(end + '\n---\n'.length)).children.filter((node) => node.type === 'list');
  const steps = lists
    .filter(({ ordered }) => ordered)
    .flatMap(({ children }) => children)
    .map(({ children: [paragraph] }) => {
      const [verb, object] = paragraph?.type === 'paragraph' ? paragraph.children : [];
      if (verb?.type !== 'text' || object?.type !== 'inlineCode') return undefined;
      return verb.value === 'Edit ' ? EDIT + object.value : object.value;
    });
  return { front: parse(skill.slice(0, end)), steps };
}

/** The quality gate: why a skill may not be proposed, or undefined if it may. */
export function faultIn(skill: string, template: Template, wording: Wording): string | undefined {
  const { name, title, description, doneWhen } = wording;
  const front = frontMatter(template, wording);
  if (!SKILL_NAME.test(name) || !title) return 'it has no usable name';
  if (description.length < DESCRIPTION.shortest) return 'its description is too short to choose it by';
  if (front.description.length > DESCRIPTION.longest)
    return `its description is over ${DESCRIPTION.longest} characters`;
  if (!/\b(?:when|whenever|before|after)\b/i.test(description)) return 'its description does not say when to use it';
  if (/[<>]/.test(description)) return 'its description holds angle brackets, which clients refuse';
  if (doneWhen.length === 0) return 'it does not say when it is done';
  if (skill.length > SKILL_LIMIT) return `it is over ${SKILL_LIMIT} characters`;
  // Claude Code runs what follows these marks as it loads a skill.
  if (/!`|```!/.test(skill)) return 'it would run a command on being loaded';
  const read = readBack(skill);
  if (!isDeepStrictEqual(read.front, front)) return 'its front matter does not read back as written';
  return isDeepStrictEqual(read.steps, template.steps)
    ? undefined
    : 'its Markdown does not read back as the mined steps';
}
