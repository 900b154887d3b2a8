import type { AgentName } from '../../protocol/hooks.ts';
import { claudeHooks } from '../claude/hooks.ts';
import { codexHooks } from '../codex/hooks.ts';
import { copilotHooks } from '../copilot/hooks.ts';
import { cursorHooks } from '../cursor/hooks.ts';
import { geminiHooks } from '../gemini/hooks.ts';
import { opencodeHooks } from '../opencode/hooks.ts';
import type { HookAdapter } from './adapter.ts';

export const HOOK_ADAPTERS: Record<AgentName, HookAdapter> = {
  claude: claudeHooks,
  copilot: copilotHooks,
  opencode: opencodeHooks,
  codex: codexHooks,
  gemini: geminiHooks,
  cursor: cursorHooks,
};
