import type { Logger } from 'pino';
import { ErrorCodes, ResponseError } from 'vscode-jsonrpc/node';
import { messageOf, UsageError, UserError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { FAILED } from '../client/rpc/channel.ts';
import type { Handle } from '../client/rpc/serve.ts';
import { explain, type Handlers } from '../protocol/method.ts';
import { type MethodName, methods } from '../protocol/methods.ts';
import { redact } from '../text/redact.ts';

const MESSAGE_LIMIT = 500;

/** Clients in many languages write an absent field as null. */
function withoutNulls(params: unknown): unknown {
  return JSON.parse(JSON.stringify(params), (_, value) => value ?? undefined);
}

/** Checks a request against the method table, runs its handler and gives each failure its JSON-RPC code. */
export function dispatcher(handlers: Handlers<typeof methods>, log: Logger): Handle {
  return async (method, params, cancelled) => {
    if (!Object.hasOwn(methods, method)) {
      throw new ResponseError(ErrorCodes.MethodNotFound, `There is no method "${oneLine(method, 80)}".`);
    }
    const name = method as MethodName;
    try {
      const schema = methods[name].params;
      const given = schema.safeParse(params);
      const checked = given.success ? given : schema.safeParse(withoutNulls(params));
      if (!checked.success) throw new UsageError(oneLine(explain(checked.error), MESSAGE_LIMIT));
      return await handlers[name](checked.data as never, cancelled);
    } catch (error) {
      if (error instanceof UsageError) throw new ResponseError(ErrorCodes.InvalidParams, error.message);
      if (error instanceof UserError) throw new ResponseError(FAILED, error.message);
      log.error({ err: error, method }, 'request failed');
      const reason = oneLine(redact(messageOf(error)), MESSAGE_LIMIT);
      throw new ResponseError(ErrorCodes.InternalError, `${method} failed: ${reason}. The daemon's log has more.`);
    }
  };
}
