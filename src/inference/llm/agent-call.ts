import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { omitBy } from 'es-toolkit';
import { z } from 'zod';
import { codeOf, messageOf } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import type { Settings } from '../../protocol/settings.ts';
import { claude } from './agents/claude.ts';
import { codex } from './agents/codex.ts';
import { copilot } from './agents/copilot.ts';
import { gemini } from './agents/gemini.ts';
import { type Headless, type Job, RATE_LIMITED, SIGNED_OUT } from './agents/headless.ts';
import { opencode } from './agents/opencode.ts';
import { type Failure, jsonIn, MALFORMED, MAX_REASON_CHARACTERS, type Provider } from './attempt.ts';
import { runProgram } from './run-program.ts';

type Agent = NonNullable<Settings['llm']['agent']>;
const CLIENTS: Record<Agent, Headless> = { claude, codex, opencode, copilot, gemini };

/** Trying a signed-out client costs nothing, and the user may be waiting. */
const SIGNED_OUT_MS = 2 * 60_000;
/** A plan's limits last hours, and what is left of them is for the user's own work. */
const RATE_LIMITED_MS = 30 * 60_000;
const NO_SUCH_MODEL =
  /\bmodel.*(?:not (?:found|available|supported|exist)|unavailable)|(?:unknown|invalid) model|ModelNotFound/i;
/** A hook may have started the daemon. These would tie a call to the session or editor that the hook ran in. */
const SESSION_VARIABLES =
  /^(?:CLAUDECODE|CLAUDE_(?:PROJECT_DIR|CODE_(?:ENTRYPOINT|SESSION_ID|SSE_PORT))|CODEX_THREAD_ID|COPILOT_AGENT_SESSION_ID|GEMINI_(?:SESSION_ID|SANDBOX|CLI_IDE_\w+))$/;

function failureOf(agent: Agent, error: string): Failure {
  const pause = (reason: string, retryAfterMs: number): Failure => ({ kind: 'paused', reason, retryAfterMs });
  if (RATE_LIMITED.test(error)) return pause(`${agent} has reached a rate or usage limit`, RATE_LIMITED_MS);
  if (SIGNED_OUT.test(error)) return pause(`${agent} is signed out. Run \`${agent}\` and sign in`, SIGNED_OUT_MS);
  // Whatever is long enough to be a key stays out of the message.
  const said = error.replace(/[\w-]{32,}/g, '…').trim() || 'it gave no answer';
  return { kind: 'refused', reason: `${agent}: ${oneLine(said, MAX_REASON_CHARACTERS)}` };
}

/** Standard error without its warnings and stack traces. */
const complaintIn = (stderr: string): string =>
  stripVTControlCharacters(stderr).replace(/^(?:warning\b|\s+at ).*$/gim, '');

async function makeScratch(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(join(folder, 'call-'));
  await mkdir(join(scratch, 'empty'));
  return scratch;
}

function runnerIn(scratch: string, agent: Agent, signal: AbortSignal): Job['run'] {
  const cwd = join(scratch, 'empty');
  const env = {
    ...omitBy(process.env, (_, name) => SESSION_VARIABLES.test(String(name))),
    // Should an administrator's settings force hooks on, ours still record nothing.
    WAYMARK_DISABLE: '1',
    PWD: cwd,
    // Clients leave reports of failed requests there, prompt and all.
    TMPDIR: scratch,
    TEMP: scratch,
    GIT_CEILING_DIRECTORIES: scratch,
  };
  return (args, options) => runProgram(agent, args, { ...options, cwd, signal, env: { ...env, ...options?.env } });
}

/** Asks through a client's headless mode, as whoever is signed in to it. Each call has its scratch space in `folder`. */
export function agentProvider(agent: Agent, model: string | undefined, folder: string): Provider {
  let small = model === undefined;
  return async ({ instructions, prompt, schema, signal }) => {
    // A client's own structured output would work by means of a tool.
    const form = JSON.stringify(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
    const scratch = await makeScratch(folder);
    const job: Job = {
      instructions: `${instructions}\n\nAnswer with JSON alone, to this schema:\n${form}`,
      // A prompt that began with a slash would be run as one of the client's commands.
      prompt: `Input:\n${prompt}`,
      model,
      small,
      scratch,
      run: runnerIn(scratch, agent, signal),
    };
    try {
      const { output, text, error = complaintIn(output.stderr), tokens } = await CLIENTS[agent](job);
      if (text !== undefined) return { ...answerIn(text, schema), tokens: tokens || undefined };
      const failure = failureOf(agent, error);
      if (job.small && NO_SUCH_MODEL.test(error)) [small, failure.kind] = [false, 'reworded'];
      return { failure, tokens: tokens || (failure.kind === 'refused' ? undefined : 0) };
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') return { failure: failureOf(agent, complaintIn(messageOf(error))), tokens: 0 };
      const reason = `${agent} is not on the daemon's PATH. Run \`waymark daemon stop\` in a shell that has it`;
      return { failure: { kind: 'paused', reason, retryAfterMs: SIGNED_OUT_MS }, tokens: 0 };
    } finally {
      await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
    }
  };
}

function answerIn<Answer>(text: string, schema: z.ZodType<Answer>): { answer: Answer } | { failure: Failure } {
  try {
    return { answer: schema.parse(JSON.parse(jsonIn(text))) };
  } catch {
    return { failure: MALFORMED };
  }
}
