/** Blocks that clients and editors put before or after what was typed. */
export const ADDED_BLOCKS = [
  'system-reminder',
  'system_reminder',
  'system_notification',
  'reminder',
  'current_datetime',
  'ide_opened_file',
  'ide_selection',
  'ide_diagnostics',
  'hook_context',
  'session_context',
  'session-start-hook',
  'user-prompt-submit-hook',
  'environment_context',
  'user_instructions',
  'local-command-caveat',
];

/** Tags that open a message which a client sends in the user's name. */
export const MACHINE_TAGS = [
  'task-notification',
  'agent-notification',
  'bash-notification',
  'teammate-message',
  'subagent_notification',
  'command-name',
  'local-command-[a-z]+',
  'bash-(?:input|stdout|stderr)',
  'user_shell_command',
  'user-memory-input',
  'turn_aborted',
  'hook_prompt',
  'skill',
  'skill-context',
  'state_snapshot',
];
