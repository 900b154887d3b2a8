import { oneLine } from '../../base/text.ts';
import type { Handlers } from '../../protocol/method.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Workspaces } from '../../store/workspaces.ts';
import { redact } from '../../text/redact.ts';
import type { memoryMethods, Rule, RuleView } from '../capsules/api.ts';
import { oldestFirst } from '../capsules/entries.ts';
import { constraintsOf } from '../guard/rules/constraints.ts';
import { activeRules, addRule, confirmRule, findRule, rulesLog } from './rules/rulebook.ts';

type RuleHandlers = Pick<Handlers<typeof memoryMethods>, 'rules' | 'addRule' | 'confirmRule' | 'removeRule'>;

function view<T extends Rule>(workspace: Workspace, rule: T): T & RuleView {
  return { ...rule, workspaceId: workspace.id, checkable: constraintsOf(rule.text).length > 0 };
}

export function ruleHandlers(workspaces: Workspaces): RuleHandlers {
  return {
    async rules({ retired, ...scope }) {
      const views = (await workspaces.select(scope)).flatMap((workspace) => {
        const rules = rulesLog.of(workspace);
        return (retired ? rules.all() : activeRules(rules)).map((rule) => view(workspace, rule));
      });
      return views.sort(oldestFirst);
    },
    async addRule({ text, ...scope }) {
      const workspace = await workspaces.one(scope);
      return view(workspace, addRule(rulesLog.of(workspace), oneLine(redact(text)), Date.now()));
    },
    async confirmRule({ id, ...scope }) {
      const workspace = await workspaces.one(scope);
      const rules = rulesLog.of(workspace);
      return view(workspace, confirmRule(rules, findRule(rules, id), Date.now()));
    },
    async removeRule({ id, ...scope }) {
      const workspace = await workspaces.one(scope);
      const rule = { ...findRule(rulesLog.of(workspace), id), retiredTsMs: Date.now() };
      rulesLog.of(workspace).put(rule);
      return view(workspace, rule);
    },
  };
}
