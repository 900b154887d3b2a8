import { UserError } from '../../base/errors.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Feature, Judge, Services } from '../../session/feature.ts';
import type { SessionModel } from '../../session/model.ts';
import { notesLog } from '../../store/notes-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { guardMethods, NoteView } from './api.ts';
import { knownErrors } from './fix-memory.ts';
import { fixesLog } from './fixes-log.ts';
import { guardParts } from './parts.ts';
import { SessionGuard } from './session-guard.ts';

export interface GuardFeature extends Feature<typeof guardMethods> {
  judge(workspace: Workspace, session: SessionRef, model: SessionModel): Judge;
}

function placed<T>(record: T, { id, name }: Workspace): T & Pick<NoteView, 'workspaceId' | 'workspaceName'> {
  return { ...record, workspaceId: id, workspaceName: name };
}

export function guardFeature(services: Services): GuardFeature {
  const { workspaces } = services;
  return {
    judge: (workspace, ref, model) => new SessionGuard(guardParts(services, workspace, ref), model),
    logs: [fixesLog, notesLog],
    methods: {
      async notes({ agentSessionId, cause, delivered, limit, ...scope }) {
        return (await workspaces.select(scope))
          .flatMap((workspace) =>
            notesLog
              .of(workspace)
              .all()
              .map((note) => placed(note, workspace)),
          )
          .filter((note) => agentSessionId === undefined || note.agentSessionId.startsWith(agentSessionId))
          .filter((note) => (!cause || note.causes.includes(cause)) && (delivered ?? note.delivered) === note.delivered)
          .reverse()
          .sort((a, b) => b.tsMs - a.tsMs)
          .slice(0, limit);
      },
      thumbsDown({ id, down }) {
        const [match, other] = workspaces.all().flatMap((workspace) => {
          const notes = notesLog
            .of(workspace)
            .all()
            .filter((note) => note.id.startsWith(id));
          return notes.map((note) => ({ workspace, note: { ...note, thumbsDown: down } }));
        });
        if (!match) throw new UserError(`No note has the id ${id}. \`waymark notes\` lists them.`);
        if (other) throw new UserError(`Several notes have an id that starts with ${id}. Give more of it.`);
        notesLog.of(match.workspace).put(match.note);
        return placed(match.note, match.workspace);
      },
      async knownErrors({ fixedOnly, limit, ...scope }) {
        return (await workspaces.select(scope))
          .flatMap((workspace) => knownErrors(fixesLog.of(workspace).all()).map((known) => placed(known, workspace)))
          .filter(({ fix }) => fix || !fixedOnly)
          .sort((a, b) => b.sessions - a.sessions || b.lastTsMs - a.lastTsMs)
          .slice(0, limit);
      },
    },
  };
}
