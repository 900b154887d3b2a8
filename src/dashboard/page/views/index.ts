import type { JSX } from 'preact';
import type { ViewProps } from '../route.ts';
import { CapsulePage } from './capsule.tsx';
import { CostPage } from './cost.tsx';
import { InsightsPage } from './insights.tsx';
import { MemoryPage } from './memory.tsx';
import { NotesPage } from './notes.tsx';
import { OverviewPage } from './overview.tsx';
import { RulesPage } from './rules.tsx';
import { SessionPage } from './session.tsx';
import { SessionsPage } from './sessions.tsx';
import { TracePage } from './trace.tsx';
import { WorkflowsPage } from './workflows.tsx';

interface View {
  /** Its part of the address, which bookmarks rely on. */
  name: string;
  title: string;
  /** The view that it is reached from, when it has no place in the menu. */
  under?: string;
  Page(props: ViewProps): JSX.Element;
}

export const VIEWS: View[] = [
  { name: 'overview', title: 'Overview', Page: OverviewPage },
  { name: 'sessions', title: 'Sessions', Page: SessionsPage },
  { name: 'session', title: 'Session', under: 'sessions', Page: SessionPage },
  { name: 'notes', title: 'Notes', Page: NotesPage },
  { name: 'memory', title: 'Memory', Page: MemoryPage },
  { name: 'capsule', title: 'Capsule', under: 'memory', Page: CapsulePage },
  { name: 'trace', title: 'Trace', Page: TracePage },
  { name: 'rules', title: 'Rules', Page: RulesPage },
  { name: 'insights', title: 'Insights', Page: InsightsPage },
  { name: 'cost', title: 'Cost', Page: CostPage },
  { name: 'workflows', title: 'Workflows', Page: WorkflowsPage },
];
