import { eachPaced } from '../base/pace.ts';
import type { JournalEvent, JournalEventOf } from '../protocol/journal.ts';
import type { RecordedCall } from '../protocol/tool-call.ts';
import { SessionModel, type Turn } from './model.ts';

/** Folds a journal into a model, pausing to let hooks through. `observe` sees each event just after the model. */
export async function replay(
  events: Iterable<JournalEvent>,
  model = new SessionModel(true),
  observe?: (event: JournalEvent) => void,
): Promise<SessionModel> {
  await eachPaced(events, (event) => {
    model.observe(event);
    observe?.(event);
  });
  return model;
}

export function ofType<Type extends JournalEvent['type']>(events: JournalEvent[], type: Type): JournalEventOf<Type>[] {
  return events.filter((event): event is JournalEventOf<Type> => event.type === type);
}

export function callsIn(events: JournalEvent[]): RecordedCall[] {
  return ofType(events, 'tool').map(({ call }) => call);
}

/** A turn that was replayed, with the parts that every report asks for. */
export interface PastTurn extends Turn {
  /** What a person typed; empty when the client sent only calls. */
  request: string;
  prompt?: JournalEventOf<'prompt'>;
  /** Its latest version; absent while it is open. */
  record?: JournalEventOf<'turn'>;
}

export function pastTurns(model: SessionModel): PastTurn[] {
  return model.turns().map((turn) => {
    const [prompt] = ofType(turn.events, 'prompt');
    const record = ofType(turn.events, 'turn').findLast(({ seq }) => seq === turn.stored?.seq);
    return { ...turn, prompt, record, request: prompt?.text ?? record?.userText ?? '' };
  });
}
