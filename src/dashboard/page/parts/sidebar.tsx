import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { WorkspaceInfo } from '../../../protocol/core.ts';
import { SHORTCUTS, toggleTheme } from '../keys.ts';
import { ALL, href, type Route } from '../route.ts';
import { VIEWS } from '../views/index.ts';
import { Brand } from './basics.tsx';

interface SidebarProps {
  route: Route;
  workspaces: WorkspaceInfo[];
  current?: string;
}

function Help(): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  return (
    <>
      <button type="button" class="quiet" data-help onClick={() => dialog.current?.showModal()}>
        Keys
      </button>
      <dialog ref={dialog} aria-label="Keys">
        <dl class="fields">
          {SHORTCUTS.map(([keys, meaning]) => (
            <div key={keys}>
              <dt>
                <kbd>{keys}</kbd>
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </div>
      </dialog>
    </>
  );
}

export function Sidebar({ route, workspaces, current = 'overview' }: SidebarProps): JSX.Element {
  const isAmbiguous = (name: string): boolean => workspaces.filter((other) => other.name === name).length > 1;
  return (
    <aside class="sidebar">
      <Brand />
      <select
        aria-label="Workspace"
        value={route.query.in}
        onChange={({ currentTarget }) => location.assign(href(current, { in: currentTarget.value }))}
      >
        <option value={ALL}>All workspaces</option>
        {workspaces.map(({ id, name, root }) => (
          <option key={id} value={id}>
            {isAmbiguous(name) ? `${name} (${root})` : name}
          </option>
        ))}
      </select>
      <nav>
        {VIEWS.filter(({ under }) => !under).map(({ name, title }, at) => (
          <a key={name} href={href(name)} data-key={at + 1} aria-current={name === current ? 'page' : undefined}>
            {title}
          </a>
        ))}
      </nav>
      <footer>
        <button type="button" class="quiet" onClick={toggleTheme}>
          Theme
        </button>
        <Help />
      </footer>
    </aside>
  );
}
