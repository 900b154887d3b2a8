import { redact } from '../../../analysis/redact.ts';
import { oneLine } from '../../../base/text.ts';
import { oldestFirst } from '../../../memory/entries.ts';
import { constraintsOf } from '../../../memory/rules/constraints.ts';
import { activeRules, addRule, findRule, rulesOf } from '../../../memory/rules/rulebook.ts';
import type { memoryMethods, Rule, RuleView } from '../../../protocol/memory.ts';
import type { Handlers, Scope } from '../../../protocol/method.ts';
import type { Workspace } from '../../../store/workspace.ts';
import type { Workspaces } from '../../../store/workspaces.ts';

type RuleHandlers = Pick<Handlers<typeof memoryMethods>, 'rules' | 'addRule' | 'confirmRule' | 'removeRule'>;

function view(workspace: Workspace, rule: Rule): RuleView {
  return { ...rule, workspaceId: workspace.id, checkable: constraintsOf(rule.text).length > 0 };
}

export function ruleHandlers(workspaces: Workspaces): RuleHandlers {
  async function revise({ id, ...scope }: Scope & { id: string }, change: Partial<Rule>): Promise<RuleView> {
    const workspace = await workspaces.one(scope);
    const rule = { ...findRule(rulesOf(workspace), id), ...change };
    rulesOf(workspace).put(rule);
    return view(workspace, rule);
  }

  return {
    async rules({ retired, ...scope }) {
      const views = (await workspaces.select(scope)).flatMap((workspace) => {
        const rules = rulesOf(workspace);
        return (retired ? rules.all() : activeRules(rules)).map((rule) => view(workspace, rule));
      });
      return views.sort(oldestFirst);
    },
    async addRule({ text, ...scope }) {
      const workspace = await workspaces.one(scope);
      return view(workspace, addRule(rulesOf(workspace), oneLine(redact(text)), Date.now()));
    },
    // Confirming a teammate's rule makes it the user's own.
    confirmRule: (params) => revise(params, { confirmed: true, origin: undefined }),
    removeRule: (params) => revise(params, { retiredTsMs: Date.now() }),
  };
}
