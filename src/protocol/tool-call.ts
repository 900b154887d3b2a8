import { z } from 'zod';

export const toolKindSchema = z.enum(['shell', 'read', 'search', 'edit', 'delegate', 'other']);
export type ToolKind = z.infer<typeof toolKindSchema>;

/** Words whose place in a session says what they are, in any language. */
export const evidenceSchema = z.object({
  /** `answer` and `refusal` are the user's, and a `plan` is one that the user approved. The rest are the agent's. */
  kind: z.enum(['answer', 'refusal', 'plan', 'memory', 'commit', 'pull-request', 'summary']),
  text: z.string(),
  /** The question that was answered, the call that was refused, or the memory file's path. */
  about: z.string().optional(),
});
export interface Evidence extends z.infer<typeof evidenceSchema> {
  /** The keys of the sentences that an edit took out of a memory file. */
  dropped?: string[];
  /** The text is all that the memory file now holds. */
  isWhole?: true;
}

/** A call as a client reports it. */
export const toolCallSchema = z.object({
  name: z.string(),
  id: z.string().max(1024).optional(),
  kind: toolKindSchema.optional(),
  /** The shell command; for other tools, the arguments that tell one call from another, such as a pattern. */
  command: z.string().optional(),
  path: z.string().optional(),
  /** Every file of a call that changes several, such as a patch. */
  paths: z.array(z.string()).optional(),
  oldText: z.string().optional(),
  newText: z.string().optional(),
  output: z.string().optional(),
  exitCode: z.number().int().optional(),
  isError: z.boolean().optional(),
  /** It is still running. Its result, if one comes, is a call of its own with the same command. */
  unfinished: z.boolean().optional(),
  /** `output` is only a preview, or is missing, because the client saved it to a file that cannot be read. */
  partial: z.boolean().optional(),
  evidence: z.array(evidenceSchema).max(20).optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

export interface Failure {
  /** Equal for the same error, whatever its line numbers, folders and timings. */
  signature: string;
  /** Such as TypeError or E0308. */
  type: string;
  message: string;
}

/** What a test, build, lint or type check showed. */
export interface CheckResult {
  kind: 'test' | 'build' | 'lint' | 'types' | 'run';
  /** The command without its pipes and wrappers: equal for two runs of one check. */
  command: string;
  passed: boolean;
  failures: Failure[];
  /** As the tool counted them, which can be more than `failures` lists. */
  failureCount: number;
}

/** A call as the journal keeps it: read whole once, then clipped. Paths inside the project are relative to its root. */
export interface RecordedCall extends Omit<ToolCall, 'paths'> {
  kind: ToolKind;
  failed: boolean;
  /** The files it changed, through an edit tool or the shell. */
  editedPaths: string[];
  /** Where a command line started, and then where each `cd` led. Absent when all of it ran in the project's root. */
  folders?: string[];
  /** The length of the whole output. */
  outputChars: number;
  /** Equal for outputs that differ only in timings, pids and the like. */
  outputHash: string;
  /** Absent if it ran no check, or if the result is unknown. */
  check?: CheckResult;
  /** An error in the command itself, such as a wrong flag, folder or tool. */
  misuse?: Failure & { command: string };
}

/** The edits and commands between two runs of a check. */
export interface Attempt {
  /** Equal when the same change is made again. */
  print: string;
  /** One line, such as: cart.ts ("get total() {"). */
  summary: string;
  files: string[];
}
