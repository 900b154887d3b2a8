import type { Command } from 'commander';
import { addCostCommands } from './learning/cost.ts';
import { addOutcomeCommands } from './learning/outcomes.ts';
import { addWorkflowCommands } from './learning/workflows.ts';

export function addLearningCommands(program: Command): void {
  addOutcomeCommands(program);
  addCostCommands(program);
  addWorkflowCommands(program);
}
