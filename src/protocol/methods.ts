import type { z } from 'zod';
import { briefMethods } from '../features/brief/api.ts';
import { capsuleMethods } from '../features/capsules/api.ts';
import { costMethods } from '../features/cost/api.ts';
import { distillMethods } from '../features/distill/api.ts';
import { factMethods } from '../features/facts/api.ts';
import { forgetMethods } from '../features/forget/api.ts';
import { guardMethods } from '../features/guard/api.ts';
import { historyMethods } from '../features/history/api.ts';
import { outcomeMethods } from '../features/outcomes/api.ts';
import { pauseMethods } from '../features/pause/api.ts';
import { recallMethods } from '../features/recall/api.ts';
import { searchMethods } from '../features/search/api.ts';
import { syncMethods } from '../features/sync/api.ts';
import { timelineMethods } from '../features/timeline/api.ts';
import { workflowMethods } from '../features/workflows/api.ts';
import { controlMethods, dataMethods, eventMethods } from './core.ts';
import { hooksMethods } from './hooks.ts';
import type { ResultOf } from './method.ts';

/** Every JSON-RPC method, shared by the daemon and its clients. */
export const methods = {
  ...eventMethods,
  ...controlMethods,
  ...dataMethods,
  ...forgetMethods,
  ...pauseMethods,
  ...hooksMethods,
  ...searchMethods,
  ...capsuleMethods,
  ...factMethods,
  ...briefMethods,
  ...recallMethods,
  ...guardMethods,
  ...historyMethods,
  ...costMethods,
  ...outcomeMethods,
  ...workflowMethods,
  ...timelineMethods,
  ...distillMethods,
  ...syncMethods,
};

export type MethodName = keyof typeof methods;
export type Params<Name extends MethodName> = z.input<(typeof methods)[Name]['params']>;
export type Result<Name extends MethodName> = ResultOf<(typeof methods)[Name]>;
