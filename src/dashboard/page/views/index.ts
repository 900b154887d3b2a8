import type { JSX } from 'preact';
import { TracePage } from '../../../features/brief/view.tsx';
import { CapsulePage } from '../../../features/capsules/view.tsx';
import { CostPage } from '../../../features/cost/view.tsx';
import { FactsPage } from '../../../features/facts/view.tsx';
import { NotesPage } from '../../../features/guard/view.tsx';
import { SessionsPage } from '../../../features/history/view.tsx';
import { InsightsPage } from '../../../features/outcomes/view.tsx';
import { PreviewPage } from '../../../features/recall/view.tsx';
import { MemoryPage } from '../../../features/search/view.tsx';
import { SessionPage } from '../../../features/timeline/view.tsx';
import { WorkflowsPage } from '../../../features/workflows/view.tsx';
import type { ViewProps } from '../route.ts';
import { OverviewPage } from './overview.tsx';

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
  { name: 'facts', title: 'Facts', Page: FactsPage },
  { name: 'preview', title: 'What agents hear', under: 'facts', Page: PreviewPage },
  { name: 'sessions', title: 'Sessions', Page: SessionsPage },
  { name: 'session', title: 'Session', under: 'sessions', Page: SessionPage },
  { name: 'notes', title: 'Notes', Page: NotesPage },
  { name: 'memory', title: 'Memory', Page: MemoryPage },
  { name: 'capsule', title: 'Capsule', under: 'memory', Page: CapsulePage },
  { name: 'trace', title: 'Trace', Page: TracePage },
  { name: 'insights', title: 'Insights', Page: InsightsPage },
  { name: 'cost', title: 'Cost', Page: CostPage },
  { name: 'workflows', title: 'Workflows', Page: WorkflowsPage },
];
