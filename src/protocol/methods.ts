import type { z } from 'zod';
import { controlMethods, dataMethods, eventMethods, reshapeMethods } from './core.ts';
import { dashboardMethods } from './dashboard.ts';
import { guardMethods } from './guard.ts';
import { hooksMethods } from './hooks.ts';
import { learningMethods } from './learning.ts';
import { memoryMethods } from './memory.ts';
import type { ResultOf } from './method.ts';
import { pauseMethods } from './pause.ts';
import { searchMethods } from './search.ts';
import { syncMethods } from './sync.ts';

/** Every JSON-RPC method, shared by the daemon and its clients. */
export const methods = {
  ...eventMethods,
  ...controlMethods,
  ...dataMethods,
  ...reshapeMethods,
  ...pauseMethods,
  ...hooksMethods,
  ...searchMethods,
  ...memoryMethods,
  ...guardMethods,
  ...learningMethods,
  ...dashboardMethods,
  ...syncMethods,
};

export type MethodName = keyof typeof methods;
export type Params<Name extends MethodName> = z.input<(typeof methods)[Name]['params']>;
export type Result<Name extends MethodName> = ResultOf<(typeof methods)[Name]>;
