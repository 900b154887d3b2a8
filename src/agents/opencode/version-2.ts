import { type Fields, fields, objects, prose } from '../transcripts/fields.ts';

// OpenCode 2 keeps a session as one flat list of typed messages. They are read in the form of version 1: `{info, parts}`.

/** The types that hold nothing to remember. A `shell` is a command that the user ran. */
const BOOKKEEPING = /^(?:idle|system|skill|shell|[a-z]+-switched)$/;

function partOf(content: Fields): Fields {
  if (content.type !== 'tool') return content;
  const state = { ...fields(content.state), time: { end: fields(content.time).completed } };
  return { type: 'tool', tool: content.name, callID: content.id, state };
}

/** The end of a background command, as the state of a call, if this synthetic message announces one. */
export function endedCommand({ text, metadata }: Fields): Fields | undefined {
  if (fields(metadata).source !== 'shell') return undefined;
  return { status: 'completed', output: prose(text).replace(/^<shell [\s\S]*?">\n|\n<\/shell>$/g, ''), metadata };
}

/** None for a message that holds nothing to remember. One of an unknown type has that type as its role. */
export function asVersion1(message: Fields): Fields[] {
  const { id, type, time, model, cost, tokens, finish, error } = message;
  const info = { id, time, cost, tokens, providerID: fields(model).providerID, modelID: fields(model).id };
  const from = (role: unknown, parts: Fields[], more: Fields = {}): Fields => ({
    info: { ...info, role, ...more },
    parts,
  });
  switch (type) {
    case 'user':
      return [from('user', [{ type: 'text', text: message.text }])];
    case 'assistant': {
      const patch = { type: 'patch', files: fields(message.snapshot).files };
      return [from('assistant', [...objects(message.content).map(partOf), patch], { finish, error })];
    }
    case 'compaction': {
      const summary = from('assistant', [{ type: 'text', text: message.summary }], { summary: true });
      return message.status === 'completed' ? [from('user', [{ type: 'compaction' }]), summary] : [];
    }
    case 'synthetic': {
      const state = endedCommand(message);
      return state ? [from('assistant', [{ type: 'tool', tool: 'shell', callID: id, state }])] : [];
    }
    default:
      return BOOKKEEPING.test(prose(type)) ? [] : [from(type, [])];
  }
}
