import { z } from 'zod';
import { method, scopeSchema } from '../../protocol/method.ts';

export const recallMethods = {
  /** What memory would tell a new session on this prompt, one text for each fact or quotation. It records nothing. */
  recall: method(scopeSchema.omit({ all: true }).extend({ text: z.string().max(16_000) })).returns<
    { id: string; text: string }[]
  >(),
};
