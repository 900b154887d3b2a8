import type { AgentName } from '../../protocol/hooks.ts';
import { claudeInstaller } from '../claude/install.ts';
import { codexInstaller } from '../codex/install.ts';
import { copilotInstaller } from '../copilot/install.ts';
import { cursorInstaller } from '../cursor/install.ts';
import { geminiInstaller } from '../gemini/install.ts';
import { opencodeInstaller } from '../opencode/install.ts';
import type { Installer } from './installer.ts';

export const INSTALLERS: Record<AgentName, Installer> = {
  claude: claudeInstaller,
  copilot: copilotInstaller,
  opencode: opencodeInstaller,
  codex: codexInstaller,
  gemini: geminiInstaller,
  cursor: cursorInstaller,
};

export const AGENT_NAMES = Object.keys(INSTALLERS) as AgentName[];
