// The answering side of `--llm-answers`, which puts two commands that call this into each project's folder:
//   show [PAGE]    prints the request that waits
//   answer         takes the answer to it on stdin, distils on, and prints the next request
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { answerPath, type Request, waitingIn } from './answer-server.ts';
import type { Installation } from './build.ts';
import { advance } from './distill.ts';
import { BenchError, parseJson, writeText } from './files.ts';

/** With the instructions, a page stays under what agents' shells print of one command. */
const PAGE_CHARACTERS = 22_000;

const [installed = '', folder = '', action, page = '1'] = process.argv.slice(2);
const installation = JSON.parse(installed) as Installation;

async function submit(): Promise<Request> {
  const request = waitingIn(folder);
  if (!request) throw new BenchError(`No request is waiting. Run ${folder}/show`);
  const answer = await text(process.stdin);
  // An endpoint holds a model to the schema, so this does too.
  const { error } = z.fromJSONSchema(request.schema as z.core.JSONSchema.JSONSchema).safeParse(parseJson(answer));
  if (error) throw new BenchError(`That is not JSON of the schema, so send it again.\n${z.prettifyError(error)}`);
  writeText(answerPath(folder, request.name), answer.trim());
  return request;
}

async function show(previous?: Request): Promise<string> {
  if (!waitingIn(folder)) await advance(installation, folder, { leaveRunning: true });
  const request = waitingIn(folder);
  if (!request) return '=== There are no more requests.';
  const { instructions, schema, prompt } = request;
  const [at, pages] = [Number(page), Math.ceil(prompt.length / PAGE_CHARACTERS)];
  const number = readdirSync(folder).filter((name) => name.endsWith('.answer.json')).length + 1;
  const isKnown = at > 1 || previous?.instructions === instructions;
  return [
    `=== Request ${number}, page ${at} of ${pages}${isKnown ? ', with the same instructions' : ''}`,
    ...(isKnown
      ? []
      : [instructions, `Answer with JSON alone, to this schema:\n${JSON.stringify(schema)}`, '=== Input']),
    prompt.slice((at - 1) * PAGE_CHARACTERS, at * PAGE_CHARACTERS),
    at < pages
      ? `=== It goes on. Before you answer, run ${folder}/show ${at + 1}`
      : `=== End. Give the JSON on the stdin of ${folder}/answer`,
  ].join('\n');
}

try {
  console.log(await show(action === 'answer' ? await submit() : undefined));
} catch (error) {
  console.error(error instanceof BenchError ? error.message : error);
  process.exitCode = 1;
}
