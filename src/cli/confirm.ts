import { createInterface } from 'node:readline/promises';

/** Asks a yes-or-no question at the terminal. */
export async function confirm(question: string, byDefault = false): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    const answer = (await terminal.question(`${question} ${byDefault ? '[Y/n]' : '[y/N]'} `)).trim();
    return answer === '' ? byDefault : /^y(?:es)?$/i.test(answer);
  } finally {
    terminal.close();
  }
}
