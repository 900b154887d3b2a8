import type { Capsule } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Finding } from '../../protocol/verdict.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Brief } from '../capsules/api.ts';
import { rulesInForce, rulesLog } from '../facts/rules/rulebook.ts';
import { fixesLog } from '../guard/fixes-log.ts';
import { briefOf, gather, sift } from './brief.ts';
import { BRIEF_PARTS } from './titles.ts';

export const EMPTY_BRIEF: Brief = briefOf({ rules: [], fixes: [], ...sift([]) });

export function workspaceBrief(workspace: Workspace, session?: SessionRef): Brief {
  const rules = rulesInForce(rulesLog.of(workspace));
  return briefOf({ rules, fixes: fixesLog.of(workspace).all(), ...gather(workspace.capsules, session) });
}

/** `capsules` are those about the path, newest first. Rules hold everywhere. */
export function pathBrief(workspace: Workspace, path: string, capsules: Capsule[]): Brief {
  const isThere = (file: string): boolean => `/${file}/`.includes(`/${path}/`);
  const fixes = fixesLog
    .of(workspace)
    .all()
    .filter(({ fix, failed }) => [...failed, ...(fix ? [fix] : [])].some(({ files }) => files.some(isThere)));
  return briefOf({ rules: rulesInForce(rulesLog.of(workspace)), fixes, ...sift(capsules) });
}

export function briefFinding(workspace: Workspace, session: SessionRef, key: string): Finding[] {
  return findingOf(workspace, workspaceBrief(workspace, session), key);
}

/** A sub-agent gets none of what its parent was told, and has a task of its own, so it hears the rules alone. */
export function rulesFinding(workspace: Workspace, key: string): Finding[] {
  return findingOf(workspace, briefOf({ rules: rulesInForce(rulesLog.of(workspace)), fixes: [], ...sift([]) }), key);
}

function findingOf(workspace: Workspace, brief: Brief, key: string): Finding[] {
  if (brief.text === null) return [];
  const ids = BRIEF_PARTS.flatMap((part) =>
    brief[part].map(({ id }) => rulesLog.of(workspace).get(id)?.capsuleId ?? id),
  );
  const evidence = BRIEF_PARTS.filter((part) => brief[part].length > 0).map((part) => `${part}: ${brief[part].length}`);
  return [
    {
      cause: 'brief',
      key,
      text: brief.text,
      evidence,
      capsuleIds: ids.filter((id) => workspace.capsules.entries.has(id)),
      recordIds: BRIEF_PARTS.flatMap((part) => brief[part].map(({ id }) => id)).filter(
        (id) => !workspace.capsules.entries.has(id),
      ),
    },
  ];
}
