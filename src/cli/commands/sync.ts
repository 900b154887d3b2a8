import type { Command } from 'commander';

export function addSyncCommands(_program: Command): void {}
