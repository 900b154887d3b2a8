import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import type { Tone } from '../../../base/present.ts';
import type { Loaded } from '../live.ts';
import { useReturn } from '../scroll.ts';

interface Parent {
  children?: ComponentChildren;
}

/** False in a report, which has nowhere to link to. */
export const Linked = createContext(true);

/** What follows a view's title in the browser's tab. A report sets its own title. */
export const TabSuffix = createContext('');

export function Link({ to, row, children }: Parent & { to: string; row?: boolean }): JSX.Element {
  return useContext(Linked) ? (
    <a href={to} data-row={row || undefined}>
      {children}
    </a>
  ) : (
    <span>{children}</span>
  );
}

export function Brand(): JSX.Element {
  return <div class="brand">Waymark</div>;
}

/** Marks where any of the words starts a word of the text. */
function marked(text: string, words: string[]): ComponentChildren {
  const escaped = words.filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  if (escaped.length === 0) return text;
  const parts = text.split(new RegExp(`(?<![a-z])(${escaped.join('|')})`, 'i'));
  return parts.map((part, at) => (at % 2 === 1 ? <mark key={at}>{part}</mark> : part));
}

/** Text in which what stands between backticks is set as code. Nothing else in it has any meaning. */
export function Prose({ text, marks = [] }: { text: string; marks?: string[] }): JSX.Element {
  const parts = text.split(/`([^`\n]{1,200})`/).map((part) => marked(part, marks));
  return <>{parts.map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}

export function Heading({ title, lead, children }: Parent & { title: string; lead?: ComponentChildren }): JSX.Element {
  const suffix = useContext(TabSuffix);
  useEffect(() => {
    if (suffix) document.title = `${title} · ${suffix}`;
  }, [title, suffix]);
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        {lead && <div class="lead">{lead}</div>}
      </div>
      {children && <div class="actions">{children}</div>}
    </header>
  );
}

export function Card({
  title,
  aside,
  children,
}: Parent & { title: ComponentChildren; aside?: ComponentChildren }): JSX.Element {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {aside && <span class="aside">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

export function Tag({ tone = 'plain', children }: Parent & { tone?: Tone }): JSX.Element {
  return <span class={`tag ${tone}`}>{children}</span>;
}

/** Stands in for what there is none of, and says what to do next. */
export function Empty({ title, hint, children }: Parent & { title?: string; hint?: string }): JSX.Element {
  return (
    <div class={title ? 'empty' : 'empty small'}>
      {title && <h2>{title}</h2>}
      <p>
        {hint && <Prose text={hint} />} {children}
      </p>
    </div>
  );
}

export function NothingYet(): JSX.Element {
  return (
    <Empty
      title="No sessions yet"
      hint="Run `waymark import` to read what your agents have done so far, and `waymark install` to follow them from now on."
    />
  );
}

/** Draws a value once it is there, or the reason that it is not. */
export function Await<Value>(props: { loaded: Loaded<Value>; children(value: Value): ComponentChildren }): JSX.Element {
  const { value, error, stale } = props.loaded;
  useReturn(stale);
  if (error !== undefined) return <Empty title="This could not be loaded" hint={error} />;
  return (
    <div class="stack" aria-busy={stale}>
      {value === undefined ? <p class="loading">Loading…</p> : props.children(value)}
    </div>
  );
}
