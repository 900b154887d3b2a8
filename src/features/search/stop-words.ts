import { termsOf } from '../../store/index/terms.ts';

/** English words that name no subject, as terms. */
export const STOP_TERMS: ReadonlySet<string> = new Set(
  termsOf(`a about after again all also am an and any are as at be because been before being both but by can could d did
  didn do does doesn doing don each for from had has have having he her here hers him his how i if in into is isn it its
  just let ll m may me might more most my no nor not now of off on once only or other our out over own please re s same
  she should so some such t than that the their them then there these they this those through to too under until up us
  ve very was wasn we were what when where which while who whom why will with would you your`),
);
