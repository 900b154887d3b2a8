import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { count } from '../../../base/amounts.ts';
import { messageOf } from '../../../base/errors.ts';
import { refresh } from '../live.ts';
import { hrefWith, type Route, refine } from '../route.ts';
import { Prose } from './basics.tsx';

/** Shorter than a pause between words, and longer than one between keys. */
const TYPING_MS = 120;

interface ActionProps {
  label: string;
  run(): Promise<unknown>;
  look?: 'primary' | 'danger' | 'quiet';
  /** A question to ask first, for what cannot be undone. */
  confirm?: string;
  submits?: boolean;
  /** The key that presses it: while its row has the focus or, outside a row, always. */
  shortcut?: string;
}

/** A button that changes something. The page then loads again, or the button says why it failed. */
export function Action({ label, run, look, confirm, submits, shortcut }: ActionProps): JSX.Element {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  const dialog = useRef<HTMLDialogElement>(null);
  async function act(): Promise<void> {
    dialog.current?.close();
    if (busy) return;
    setState({ busy: true });
    setState(
      await run().then(
        () => ({}),
        (cause) => ({ error: messageOf(cause) }),
      ),
    );
    refresh();
  }
  return (
    <>
      <button
        type={submits ? 'submit' : 'button'}
        class={look}
        aria-busy={busy}
        aria-keyshortcuts={shortcut}
        // The second click of a double click would land on whatever has moved into the button's place.
        onClick={({ detail }) => detail < 2 && (confirm ? dialog.current?.showModal() : act())}
      >
        {label}
      </button>
      {error && (
        <span class="failure" role="alert">
          <Prose text={error} />
        </span>
      )}
      {confirm && (
        <dialog ref={dialog} aria-label={label}>
          <p>{confirm}</p>
          <div class="actions">
            <button type="button" onClick={() => dialog.current?.close()}>
              Cancel
            </button>
            <button type="button" class="danger" onClick={act}>
              {label}
            </button>
          </div>
        </dialog>
      )}
    </>
  );
}

interface FieldProps {
  route: Route;
  /** The parameter of the address that holds its value. */
  name: string;
  label: string;
}

/** A text field that follows the address, and changes it as the user types. */
export function Field({
  route,
  name,
  label,
  type = 'text',
  focused,
}: FieldProps & { type?: 'search' | 'text'; focused?: boolean }): JSX.Element {
  const value = route.query[name] ?? '';
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => {
    if (input.current && timer.current === undefined) input.current.value = value;
  }, [value]);
  useEffect(() => {
    // On a phone, focus would raise the keyboard over the results.
    if (focused && matchMedia('(pointer: fine)').matches) input.current?.focus();
    return () => clearTimeout(timer.current);
  }, []);
  function onInput(): void {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      timer.current = undefined;
      refine({ [name]: input.current?.value });
    }, TYPING_MS);
  }
  return (
    <input
      ref={input}
      type={type as 'text'}
      aria-label={label}
      placeholder={label}
      spellcheck={false}
      onInput={onInput}
    />
  );
}

export function DateField({ route, name, label }: FieldProps): JSX.Element {
  return (
    <label class="meta">
      {label}
      <input
        type="date"
        value={route.query[name] ?? ''}
        onChange={({ currentTarget }) => refine({ [name]: currentTarget.value })}
      />
    </label>
  );
}

/** A filter. Its label is the option that filters nothing. */
export function Choice({ route, name, label, options }: FieldProps & { options: [string, string][] }): JSX.Element {
  const value = route.query[name] ?? '';
  return (
    <select
      aria-label={label}
      class={value && 'set'}
      value={value}
      onChange={({ currentTarget }) => refine({ [name]: currentTarget.value })}
    >
      {[['', label], ...options].map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface PagerProps {
  offset: number;
  limit: number;
  /** How many there are or, when `open`, how many are known of. */
  total: number;
  open?: boolean;
  /** How many are on this page, when it has grown past `limit`. */
  shown?: number;
}

export function Pager({ offset, limit, total, open, shown = limit }: PagerProps): JSX.Element | null {
  if (offset === 0 && total <= shown) return null;
  const to = (at: number, text: string): ComponentChildren => (
    <a class="button" href={hrefWith({ offset: at, focus: undefined, grows: undefined })}>
      {text}
    </a>
  );
  return (
    <div class="pager">
      <span>
        {count(Math.min(offset + 1, total))}–{count(Math.min(offset + shown, total))}
        {!open && ` of ${count(total)}`}
      </span>
      {offset > 0 && to(Math.max(offset - limit, 0), 'Previous')}
      {offset + shown < total && to(offset + shown, 'Next')}
    </div>
  );
}
