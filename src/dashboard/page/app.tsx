import './styles/index.css';
import { type JSX, render } from 'preact';
import { useEffect } from 'preact/hooks';
import type { WorkspaceInfo } from '../../protocol/core.ts';
import { ask, keepToken, post } from './api.ts';
import { onKey, restoreTheme } from './keys.ts';
import { useLive, useWatch } from './live.ts';
import { Empty, Prose } from './parts/basics.tsx';
import { Sidebar } from './parts/sidebar.tsx';
import { ALL, href, hrefWith, type Route, scopeOf, useRoute } from './route.ts';
import { VIEWS } from './views/index.ts';

function Shell({ route, workspaces }: { route: Route; workspaces: WorkspaceInfo[] }): JSX.Element {
  const scope = scopeOf(route);
  const problem = useWatch(scope);
  const view = VIEWS.find(({ name }) => name === route.view);
  const workspace = workspaces.find(({ id }) => id === route.query.in);
  useEffect(() => {
    document.title = [view?.title, workspace?.name, 'Waymark'].filter(Boolean).join(' · ');
  }, [view, workspace?.name]);
  useEffect(() => scrollTo(0, 0), [view, route.query.id, route.query.offset]);
  return (
    <div class="shell">
      <Sidebar route={route} workspaces={workspaces} current={view?.under ?? view?.name} />
      <main>
        {problem && (
          <p class="banner" role="alert">
            <Prose text={problem} />
          </p>
        )}
        {view && (workspace || scope.all) ? (
          <view.Page key={`${view.name} ${route.query.in} ${route.query.id}`} route={route} scope={scope} />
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
    if (!isPlaced) location.replace(hrefWith({ in: await startingScope() }));
    return known;
  }, isPlaced);
  if (workspaces) return isPlaced ? <Shell route={route} workspaces={workspaces} /> : null;
  return error ? (
    <main class="alone">
      <Empty title="The dashboard cannot be shown" hint={error} />
    </main>
  ) : null;
}

keepToken();
restoreTheme();
addEventListener('keydown', onKey);
render(<App />, document.body.appendChild(document.createElement('div')));
