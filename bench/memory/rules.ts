// Picks up rules from real prompts and scores them against the recorded verdicts.
// Usage: npx tsx bench/memory/rules.ts DATA_FOLDER [--show]
import { join } from 'node:path';
import { readText } from '../../src/base/files.ts';
import { rulesIn, saidIn } from '../../src/features/facts/rules/pick-up.ts';
import { ruleId } from '../../src/features/facts/rules/rulebook.ts';
import { humanText } from '../../src/text/human-text.ts';
import { dataFolder, verdictsIn } from './verdicts.ts';

const prompts = ['labelled', 'unlabelled']
  .flatMap((name) =>
    readText(join(dataFolder(), 'prompts', `${name}.jsonl`))
      .trim()
      .split('\n'),
  )
  .map((line): { text: string; rule?: boolean | null } => JSON.parse(line))
  .map(({ text, rule }) => ({ statesRule: rule === true, picked: rulesIn(saidIn(humanText(text))) }));

const verdicts = new Map(verdictsIn('rule-verdicts.tsv').map(({ rule, real }) => [rule, real]));
const picked = prompts.flatMap((prompt) => prompt.picked).map((text) => ({ text, real: verdicts.get(ruleId(text)) }));
if (process.argv.includes('--show')) for (const { text, real } of picked) console.log(ruleId(text), real ?? '?', text);

const counted = (verdict: string | undefined): number => picked.filter(({ real }) => real === verdict).length;
const labelled = prompts.filter(({ statesRule }) => statesRule);
console.log(
  `${picked.length} rules from ${prompts.length} prompts: ${counted('y')} real, ${counted('n')} not, ${counted(undefined)} unread`,
);
console.log(
  `found in ${labelled.filter((prompt) => prompt.picked.length > 0).length} of the ${labelled.length} prompts labelled as stating one`,
);
