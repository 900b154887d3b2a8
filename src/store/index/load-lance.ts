import { messageOf, UserError } from '../../base/errors.ts';
import { lanceTrouble, missingLanceBuild } from '../../base/lance-build.ts';
import { oneLine } from '../../base/text.ts';

let problem = missingLanceBuild();

/** Why LanceDB cannot be used, as far as is known without loading it. */
export function lanceProblem(): string | undefined {
  return problem;
}

export function loadLance(): Promise<typeof import('./lance.ts')> {
  return import('./lance.ts').catch((cause) => {
    problem ??= lanceTrouble(`does not load (${oneLine(messageOf(cause), 120)})`);
    throw new UserError(problem, { cause });
  });
}
