import type { Command } from 'commander';
import { addCostCommands } from '../cost/cli.ts';
import { addOutcomeCommands } from '../outcomes/cli.ts';
import { addWorkflowCommands } from '../workflows/cli.ts';

export function addLearningCommands(program: Command): void {
  addOutcomeCommands(program);
  addCostCommands(program);
  addWorkflowCommands(program);
}
