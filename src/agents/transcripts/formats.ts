import { claudeFormat } from '../claude/transcript.ts';
import { codexFormat } from '../codex/transcript.ts';
import { copilotFormat } from '../copilot/transcript.ts';
import { cursorFormat } from '../cursor/transcript.ts';
import { geminiFormat } from '../gemini/transcript.ts';
import { opencodeFormat } from '../opencode/transcript.ts';
import { unlostFormat } from '../unlost/transcript.ts';
import type { Format } from './format.ts';

/** unlost comes last, because its capsules are only needed for turns whose transcripts are gone. */
export const FORMATS: Format[] = [
  claudeFormat,
  copilotFormat,
  opencodeFormat,
  codexFormat,
  geminiFormat,
  cursorFormat,
  unlostFormat,
];
