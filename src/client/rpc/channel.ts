import {
  AbstractMessageReader,
  AbstractMessageWriter,
  createMessageConnection,
  type DataCallback,
  type Disposable,
  type Message,
  type MessageConnection,
} from 'vscode-jsonrpc/node';

/** The daemon is shutting down and did nothing with the request, which is safe to send to its successor. */
export const STOPPING = -32001;
/** Sent to Waymark's own clients as shutdown begins, so that no request of theirs crosses with the exit. */
export const STOPPING_NOTICE = 'stopping';
/** The request was sound but could not be carried out; the message says why, for the user. */
export const FAILED = -32000;

class Inbox extends AbstractMessageReader {
  deliver: DataCallback = () => {};

  listen(callback: DataCallback): Disposable {
    this.deliver = callback;
    return { dispose: () => {} };
  }
}

class Outbox extends AbstractMessageWriter {
  constructor(private readonly send: (message: Message) => void) {
    super();
  }

  async write(message: Message): Promise<void> {
    this.send(message);
  }

  end(): void {}
}

/**
 * A vscode-jsonrpc connection over parsed messages. Its own stream reader has no size limit, takes no batches and
 * loses its place after one bad header, so framing is done outside it.
 */
export function openChannel(send: (message: Message) => void): {
  connection: MessageConnection;
  receive: DataCallback;
} {
  const inbox = new Inbox();
  return { connection: createMessageConnection(inbox, new Outbox(send)), receive: (message) => inbox.deliver(message) };
}
