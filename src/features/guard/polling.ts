import type { Step } from '../../session/step.ts';
import type { Request } from '../../text/read-prompt.ts';

const POLLING_TOOL =
  /output$|poll|wait|sleep|status|monitor|read_?(?:bash|shell|agent|powershell)|stdin|screenshot|snapshot|press|click|scroll/i;
/** Commands that ask after something that changes by itself. */
const ASKS_STATUS =
  /^(?:gh (?:run|pr (?:checks|status|view))|glab ci|(?:kubectl|helm|docker|podman|systemctl|aws|gcloud|az|vercel|fly|heroku|pm2)\b.* (?:get|rollout|logs|describe|ps|inspect|status|is-active)|journalctl|ps|pgrep|lsof|jobs|squeue|pg_isready|nc|ping|date|true|echo)\b|^(?:cat|grep) .*\.(?:log|out|output)$|^tail .*\.(?:log|out|output|txt)$|^[\w.-]*(?:status|health|poll)|^(?:curl|wget) .*(?:health|status|ready|ping|jobs?\/)/;
const SAYS_PENDING =
  /\b(?:pending|in[ _]progress|queued|still running|waiting|not ready|provisioning|still \w+ing\.\.\.)|(?:status|state)\W{1,4}(?:running|starting|building|processing|deploying)|^\W*(?:running|starting|building|processing|deploying)\W*$/i;
const ASKS_TO_REPEAT =
  /\b(?:(?<!the )(?:poll\w*|monitor)|wait (?:for|until)|keep (?:checking|an eye)|(?:check|watch)\b.{0,60}\buntil|every \d+|flak(?:y|iness)|measure|benchmark|(?:run|repeat)\b.{0,40}\b(?:\d+|three|five|ten|several|few) times)\b/i;

export function waits({ call, purposes }: Step): boolean {
  return purposes.includes('wait') || /^(?:sleep|wait)/i.test(call.name);
}

/** Whether asking the same thing again is the point of a call. */
export function isPolling(step: Step, request: Request | undefined): boolean {
  const { call, commands } = step;
  if (waits(step) || ASKS_TO_REPEAT.test(request?.text ?? '')) return true;
  // A poll that has an exit code tells of a command's end, and is not itself what failed.
  if (call.kind === 'other' && (!call.failed || call.exitCode !== undefined) && POLLING_TOOL.test(call.name))
    return true;
  if (/\.(?:log|out|output)$/.test(call.path ?? '') && !call.failed) return true;
  if (commands.some(({ words }) => ASKS_STATUS.test(words.join(' ').slice(0, 300)))) return true;
  return (call.check?.kind ?? 'run') === 'run' && SAYS_PENDING.test(call.output ?? '');
}
