import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { JournalEvent, JournalEventOf, SessionRef } from '../../protocol/journal.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import type { Finding } from '../../protocol/verdict.ts';
import type { EventContext, Services, Watcher } from '../../session/feature.ts';
import { readHead } from '../../store/checkout.ts';
import type { Workspace } from '../../store/workspace.ts';
import { readCall } from '../../tools/read-call.ts';
import type { SimpleCommand } from '../../tools/shell.ts';
import { type Stance, supersedes } from '../capsules/decisions/stance.ts';
import { capsulesOf, inSession } from '../capsules/entries.ts';
import type { Keeper } from '../capsules/keeper.ts';
import type { StoredFact } from './api.ts';
import {
  callAgainstChoices,
  callAgainstRules,
  choiceFinding,
  promptAgainstChoices,
  promptAgainstRules,
  REPLACED,
  replacementFinding,
  upheldFinding,
} from './conflicts.ts';
import { excepts } from './rules/opposition.ts';
import { saidIn } from './rules/pick-up.ts';
import { hear, rulesInForce, rulesLog } from './rules/rulebook.ts';

/** A check is seldom followed by more commands than this before its commit. */
const MOST_COMMANDS = 100;

/** The branch that a call ran on. Once it has run, the checkout may have moved on. */
function branchAt({ event, origin, root }: EventContext, call: RecordedCall): string | undefined {
  const printed = readCall(call).commit?.branch;
  const hasMoved = event.type === 'tool' && /\b(?:checkout|switch)\b/.test(call.command ?? '');
  return printed ?? (origin === 'live' && !hasMoved ? readHead(root).branch : undefined);
}

/** Follows one session: picks up its rules, and holds its prompts and calls against what was settled. */
export class RulesWatcher implements Watcher {
  private prompt: { text: string; tsMs: number; said?: string[] } = { text: '', tsMs: 0 };
  /** The commands run since the last edit, as they stood before the latest call and after it. */
  private ran = { before: [] as SimpleCommand[], after: [] as SimpleCommand[] };
  /** Rules replaced since the session began are news to it, until a note has told it. */
  private startTsMs: number | undefined;
  private readonly toldReplaced = new Set<string>();

  constructor(
    private readonly services: Services,
    private readonly workspace: Workspace,
    private readonly session: SessionRef,
    private readonly keeper: Keeper,
    private readonly onStart: (root: string) => void,
  ) {}

  foresee(text: string): void {
    saidIn(text);
  }

  observe(event: JournalEvent): void {
    this.startTsMs ??= event.tsMs;
    if (event.type === 'note' && event.delivered)
      for (const key of event.note.keys) if (key.startsWith(REPLACED)) this.toldReplaced.add(key);
    if (event.type === 'prompt') this.prompt = { text: event.text, tsMs: event.tsMs };
    if (event.type !== 'tool' || event.late) return;
    const { editedPaths } = event.call;
    const kept = editedPaths.some((path) => !/\.(?:md|txt)$/.test(path)) ? [] : this.ran.after;
    this.ran = {
      before: this.ran.after,
      after: [...kept, ...readCall(event.call).commands].slice(-MOST_COMMANDS),
    };
  }

  react(context: EventContext): Finding[] {
    const { event, origin, root } = context;
    if (event.type === 'before-tool' || event.type === 'tool') return this.onCall(event.call, context);
    if (event.type === 'prompt') return this.onPrompt(context);
    if (event.agentId !== undefined) return [];
    if (event.type === 'turn') this.onTurn(event);
    if (origin === 'live' && event.type === 'session-start') {
      this.keeper.choices();
      this.onStart(root);
    }
    return [];
  }

  private get said(): string[] {
    this.prompt.said ??= saidIn(this.prompt.text);
    return this.prompt.said;
  }

  /** The rules that held at an event, but for those that the prompt sets aside for once. */
  private rulesAt({ event, origin }: EventContext, strict = false): StoredFact[] {
    return rulesInForce(rulesLog.of(this.workspace)).filter(
      ({ text, tsMs, confirmed }) =>
        (origin === 'live' || tsMs < event.tsMs) &&
        ((strict && confirmed) || !this.said.some((sentence) => excepts(sentence, text))),
    );
  }

  private onPrompt(context: EventContext): Finding[] {
    const upheld = hear(rulesLog.of(this.workspace), this.said, { ...this.session, tsMs: context.event.tsMs });
    // A rule that this very prompt states is not news to it.
    const rules = this.rulesAt(context).filter(
      (rule) => rule.tsMs !== context.event.tsMs || !inSession(rule, this.session),
    );
    const choices = context.origin !== 'history' ? promptAgainstChoices(this.said, this.keeper.choices()) : [];
    return [
      ...(context.origin !== 'history' ? [...this.replacements(), ...upheld.map(upheldFinding)] : []),
      ...promptAgainstRules(this.said, rules),
      ...this.findings(choices, 'This request'),
    ];
  }

  private replacements(): Finding[] {
    const rules = rulesLog.of(this.workspace);
    const findings = rules.all().flatMap((old) => {
      const rule = rules.get(old.replacedBy ?? '');
      const isNews = (old.retiredTsMs ?? 0) >= (this.startTsMs ?? 0);
      return rule && rule.retiredTsMs === undefined && isNews ? replacementFinding(old, rule) : [];
    });
    return findings.filter(({ key }) => !this.toldReplaced.has(key));
  }

  /** A client may report turns and no prompts. */
  private onTurn({ userText, turnKey, tsMs }: JournalEventOf<'turn'>): void {
    const wasSeen = userText === this.prompt.text;
    const occasion = {
      ...this.session,
      tsMs: wasSeen ? this.prompt.tsMs : tsMs,
      capsuleId: turnCapsuleId(this.session, turnKey),
    };
    hear(rulesLog.of(this.workspace), wasSeen ? this.said : saidIn(userText), occasion);
  }

  private onCall(call: RecordedCall, context: EventContext): Finding[] {
    const wasRefused = call.isError && !call.failed;
    if (wasRefused || (call.kind !== 'shell' && call.editedPaths.length === 0)) return [];
    const isAhead = context.event.type === 'before-tool';
    const strict = isAhead && this.services.settings().rules.policy === 'strict';
    const situation = {
      branch: () => branchAt(context, call),
      ranSinceEdit: () => (isAhead ? this.ran.after : this.ran.before),
    };
    const choices =
      context.origin !== 'history' ? callAgainstChoices(call, this.prompt.text, () => this.keeper.choices()) : [];
    return [
      ...callAgainstRules(call, this.rulesAt(context, strict), situation, strict),
      ...this.findings(choices, 'This call'),
    ];
  }

  /** A user who made a choice earlier in this session knows of it; the agent may not. */
  private findings(choices: Stance[], subject: 'This request' | 'This call'): Finding[] {
    // Keeping to the user's own choice is no conflict, whatever a teammate chose.
    const yields = (stance: Stance): boolean =>
      stance.member !== undefined && this.keeper.choices().some((own) => !own.member && supersedes(own, stance));
    return capsulesOf(
      this.workspace.capsules,
      choices.filter((stance) => !yields(stance)),
    )
      .filter((capsule) => !capsule.supersededBy && (subject === 'This call' || !inSession(capsule, this.session)))
      .map((capsule) => choiceFinding(capsule, subject));
  }
}
