import { countBy } from 'es-toolkit';
import { within } from '../../base/within.ts';
import type { Scope } from '../../protocol/method.ts';
import type { Feature, Services } from '../../session/feature.ts';
import { notesLog } from '../../store/notes-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import { oldestFirst } from '../capsules/entries.ts';
import { CATCH_UP_MS, type Keeper } from '../capsules/keeper.ts';
import { constraintsOf } from '../guard/rules/constraints.ts';
import type { Fact, FactView, factMethods, RuleView, StoredFact } from './api.ts';
import { bookOf, factAt, isSettled, type Known } from './book.ts';
import { distilledLog, receiptsLog } from './distilled-log.ts';
import { exportFacts } from './export.ts';
import { searchNames } from './gone.ts';
import { learnerOf } from './learner.ts';
import { readLog } from './read-log.ts';
import { rulesIn, saidIn } from './rules/pick-up.ts';
import { rulesLog } from './rules/rulebook.ts';
import {
  addFact,
  confirmFact,
  correctFact,
  findFact,
  findRule,
  forgetChanges,
  retractFact,
  storedFormOf,
  undoChange,
} from './verdicts.ts';
import { RulesWatcher } from './watcher.ts';

/** A workspace, with the checkout that a request came from. */
interface Checkout {
  workspace: Workspace;
  root: string;
}

/** Time for the reader to start and go through the latest turns. During a large import, the answer is from what is read. */
const READING_MS = 5000;
const STATUS_ORDER: Fact['status'][] = ['confirmed', 'standing', 'suggested', 'retired'];

function lookForNames({ workspace, root }: Checkout): Promise<void> {
  const leaders = bookOf(workspace).facts.flatMap(({ fact, matter }) =>
    fact.status === 'standing' && matter ? matter.leader : [],
  );
  return searchNames(workspace, root, leaders);
}

/** The workspaces of a scope, once their latest turns have been read for facts. */
export async function caughtUp(services: Services, scope: Scope): Promise<Checkout[]> {
  const { workspaces, background } = services;
  const chosen = await workspaces.select(scope);
  const here =
    chosen.length > 0 && !scope.all && !scope.workspaceId && scope.directory
      ? await workspaces.open(scope.directory)
      : undefined;
  const checkouts = chosen.map((workspace) => ({ workspace, root: here?.root ?? workspace.root }));
  await background.drain('keywords', CATCH_UP_MS);
  const reading = checkouts.map(async (checkout) => {
    await learnerOf(services, checkout.workspace).settle(READING_MS);
    await lookForNames(checkout);
  });
  await within(READING_MS, Promise.all(reading));
  return checkouts;
}

function viewsOf({ workspace, root }: Checkout, facts: Known[]): FactView[] {
  const notes = notesLog
    .of(workspace)
    .all()
    .filter(({ delivered }) => delivered);
  const told = countBy(
    notes.flatMap(({ recordIds }) => [...new Set(recordIds)]),
    (id) => id,
  );
  return facts.map((known) => ({
    ...factAt(workspace, root, known),
    workspaceId: workspace.id,
    timesTold: known.ids.reduce((sum, id) => sum + (told[id] ?? 0), 0),
  }));
}

function ruleView<Rule extends StoredFact>(workspace: Workspace, rule: Rule): Rule & RuleView {
  return { ...rule, workspaceId: workspace.id, checkable: constraintsOf(rule.text).length > 0 };
}

export function factsFeature(
  services: Services,
  keeperOf: (workspace: Workspace) => Keeper,
): Feature<typeof factMethods> {
  const { workspaces, background } = services;
  const wake = (workspace: Workspace): void => learnerOf(services, workspace).wake();

  /** Makes a change to the workspace of a scope, whose reader then has a new text to go through. */
  async function changing<Result>(scope: Scope, change: (workspace: Workspace) => Result): Promise<Result> {
    const workspace = await workspaces.one(scope);
    const result = change(workspace);
    wake(workspace);
    return result;
  }

  const shown = (workspace: Workspace, { id }: { id: string }): FactView =>
    viewsOf({ workspace, root: workspace.root }, [findFact(workspace, id)])[0] as FactView;

  return {
    methods: {
      async facts({ status, kind, ...scope }) {
        const views = (await caughtUp(services, scope)).flatMap((checkout) =>
          viewsOf(checkout, bookOf(checkout.workspace).facts),
        );
        const rank = (fact: Fact): number => (fact.pinned ? -1 : STATUS_ORDER.indexOf(fact.status));
        return views
          .filter(
            (fact) =>
              (status ? fact.status === status : fact.status !== 'retired') && (kind ?? fact.kind) === fact.kind,
          )
          .sort((one, other) => rank(one) - rank(other));
      },
      async addFact({ text, kind: given, reason, paths, by, ...scope }) {
        const [reading] = given
          ? []
          : ((await services.models.readPassages([{ voice: 'user', text }], 'interactive')) ?? []);
        const isRule = rulesIn(saidIn(text)).length > 0 || constraintsOf(text).length > 0;
        const kind = given ?? (isRule ? 'rule' : (reading?.kind ?? 'decision'));
        return changing(scope, (workspace) => shown(workspace, addFact(workspace, { text, kind, reason, paths }, by)));
      },
      confirmFact: ({ id, ...scope }) =>
        changing(scope, (workspace) => shown(workspace, confirmFact(workspace, findFact(workspace, id)))),
      pinFact: ({ id, pinned, ...scope }) =>
        changing(scope, (workspace) => {
          const known = findFact(workspace, id);
          return shown(workspace, pinned || known.fact.pinned ? confirmFact(workspace, known, pinned) : known.fact);
        }),
      retractFact: ({ id, by, ...scope }) =>
        changing(scope, (workspace) => shown(workspace, retractFact(workspace, findFact(workspace, id), by))),
      correctFact: ({ id, text, by, ...scope }) =>
        changing(scope, (workspace) => shown(workspace, correctFact(workspace, findFact(workspace, id), text, by))),
      undoFact: ({ id, ...scope }) =>
        changing(scope, (workspace) => {
          const { fact } = findFact(workspace, id);
          undoChange(workspace, fact.id);
          return bookOf(workspace).known.has(fact.id) ? shown(workspace, fact) : null;
        }),
      async exportFacts({ directory, write }) {
        const { workspace, root } = await workspaces.open(directory);
        const confirmed = bookOf(workspace).facts.flatMap(({ fact }) => (fact.status === 'confirmed' ? fact : []));
        return exportFacts(root, confirmed, write);
      },

      async rules({ retired, ...scope }) {
        const views = (await workspaces.select(scope)).flatMap((workspace) =>
          bookOf(workspace)
            .facts.filter(({ fact, stored }) => fact.kind === 'rule' && (isSettled(fact) || (retired && stored)))
            .map((known) =>
              ruleView(workspace, known.stored ?? { ...storedFormOf(known), source: 'prompt', covers: undefined }),
            ),
        );
        return views.sort(oldestFirst);
      },
      addRule: ({ text, ...scope }) =>
        changing(scope, (workspace) => ruleView(workspace, addFact(workspace, { text, kind: 'rule' }, 'user'))),
      confirmRule: ({ id, ...scope }) =>
        changing(scope, (workspace) => ruleView(workspace, confirmFact(workspace, findRule(workspace, id)))),
      removeRule: ({ id, ...scope }) =>
        changing(scope, (workspace) => ruleView(workspace, retractFact(workspace, findRule(workspace, id), 'user'))),
    },

    start() {
      workspaces.each((workspace) => {
        workspace.capsules.onChange(() => wake(workspace));
        wake(workspace);
      });
      const owed = (workspace: Workspace): number => learnerOf(services, workspace).owed;
      background.addBacklog({
        stage: 'enrich',
        count: () => workspaces.all().reduce((sum, one) => sum + owed(one), 0),
      });
    },
    flush: () => workspaces.all().forEach(wake),
    watch: (workspace, session) =>
      new RulesWatcher(services, workspace, session, keeperOf(workspace), (root) => {
        wake(workspace);
        background.run('enrich', `look for the names of facts in ${root}`, () => lookForNames({ workspace, root }));
      }),
    logs: [rulesLog, distilledLog, receiptsLog, readLog],
    erase: forgetChanges,
  };
}
