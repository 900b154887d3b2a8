import type { Command } from 'commander';

export function addDashboardCommands(_program: Command): void {}
