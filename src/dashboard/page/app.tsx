import './styles/index.css';
import { type JSX, render } from 'preact';
import { byline } from '../../base/present.ts';
import type { WorkspaceInfo } from '../../protocol/core.ts';
import { ask, post } from './api.ts';
import { onKey, restoreTheme } from './keys.ts';
import { useLive, useWatch } from './live.ts';
import { Empty, Prose, TabSuffix } from './parts/basics.tsx';
import { Sidebar } from './parts/sidebar.tsx';
import { ALL, href, type Route, refine, scopeOf, useRoute } from './route.ts';
import { keepPlaces } from './scroll.ts';
import { VIEWS } from './views/index.ts';

function Shell({ route, workspaces }: { route: Route; workspaces: WorkspaceInfo[] }): JSX.Element {
  const scope = scopeOf(route);
  const problem = useWatch(scope);
  const view = VIEWS.find(({ name }) => name === route.view);
  const workspace = workspaces.find(({ id }) => id === route.query.in);
  return (
    <div class="shell">
      <Sidebar route={route} workspaces={workspaces} current={view?.under ?? view?.name} />
      <main>
        {problem && (
          <p class="banner lost" role="alert">
            <Prose text={problem} />
          </p>
        )}
        {view && (workspace || scope.all) ? (
          <TabSuffix.Provider value={byline(workspace?.name, 'Waymark')}>
            <view.Page key={`${view.name} ${route.query.in} ${route.query.id}`} route={route} scope={scope} />
          </TabSuffix.Provider>
        ) : (
          <Empty title={view ? 'There is no such workspace' : 'There is no such view'}>
            <a href={href('overview', { in: ALL })}>Go to the overview</a>
          </Empty>
        )}
      </main>
    </div>
  );
}

/** The workspace of the folder that the dashboard was started in, or else all of them. */
async function startingScope(): Promise<string> {
  const here = await ask('workspaces', await post<{ directory: string }>('here')).catch(() => []);
  return here[0]?.id ?? ALL;
}

function App(): JSX.Element | null {
  const route = useRoute();
  const isPlaced = route.query.in !== undefined;
  const { value: workspaces, error } = useLive(async () => {
    const known = await ask('workspaces', {});
    if (!isPlaced) refine({ ...route.query, in: await startingScope() });
    return known;
  }, isPlaced);
  if (workspaces) return isPlaced ? <Shell route={route} workspaces={workspaces} /> : null;
  return error ? (
    <main class="alone">
      <Empty title="The dashboard cannot be shown" hint={error} />
    </main>
  ) : null;
}

keepPlaces();
restoreTheme();
addEventListener('keydown', onKey);
render(<App />, document.body.appendChild(document.createElement('div')));
