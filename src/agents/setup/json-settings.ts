import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, getNodeValue, type JSONPath, type Node } from 'jsonc-parser';
import type { Undo } from './installer.ts';
import { append, inside, lineEnding, parseObject, remove, replace, setInside } from './json-text.ts';

/** Stands for the end of a list in a path given to `set`. */
export const END = -1;

const nest = (path: JSONPath, value: unknown): unknown =>
  path.reduceRight((inner, step) => (typeof step === 'number' ? [inner] : { [step]: inner }), value);

/** A settings file being edited. Comments and layout stay, and deleting what was set restores the very same text. */
export class JsonSettings {
  #text: string;
  readonly #undo: Undo;
  /** Kept because ~/.claude.json grows to megabytes. */
  #parsed: { text: string; root: Node | undefined } | undefined;

  constructor(text: string | null, undo: Undo) {
    this.#text = text ?? '';
    this.#undo = undo;
    if (this.#find([])) return;
    undo.blankFile = text;
    this.#text = this.#withRoot(this.#text);
  }

  get text(): string {
    return this.#text;
  }

  /** The text, or what was there before when all that is left is the object that editing added. */
  get restored(): string | null {
    const { blankFile } = this.#undo;
    return blankFile !== undefined && this.#text === this.#withRoot(blankFile ?? '') ? blankFile : this.#text;
  }

  get(path: JSONPath): unknown {
    const node = this.#find(path);
    // The parser's objects have no prototype, which would make them unequal to ordinary ones.
    return node && structuredClone(getNodeValue(node));
  }

  set(path: JSONPath, value: unknown): void {
    const node = this.#find(path);
    if (node) {
      if (!isDeepStrictEqual(this.get(path), value)) this.#text = replace(this.#text, node, value);
      return;
    }
    const parentPath = path.slice(0, -1);
    const step = path.at(-1) ?? END;
    const parent = this.#find(parentPath);
    if (parent) this.#append(parent, parentPath, step, value);
    else this.set(parentPath, nest([step], value));
  }

  /** Also deletes the containers that this leaves empty, unless the user had them empty. */
  delete(path: JSONPath): void {
    const node = this.#find(path);
    if (!node) return;
    this.#text = remove(this.#text, node.parent?.type === 'property' ? node.parent : node);
    const parentPath = path.slice(0, -1);
    const parent = this.#find(parentPath);
    if (!parent || inside(this.#text, parent).trim() !== '') return;
    const blank = this.#undo.blanks?.[`/${parentPath.join('/')}`];
    if (blank === undefined && parentPath.length > 0) this.delete(parentPath);
    else this.#text = setInside(this.#text, parent, blank ?? '');
  }

  #append(parent: Node, path: JSONPath, step: string | number, value: unknown): void {
    const key = typeof step === 'string' ? step : undefined;
    if (parent.type !== (key === undefined ? 'array' : 'object')) {
      throw new Error(`"${path.join('.')}" is not ${key === undefined ? 'a list' : 'an object'}`);
    }
    const content = inside(this.#text, parent);
    if (content.trim() === '') this.#undo.blanks = { ...this.#undo.blanks, [`/${path.join('/')}`]: content };
    this.#text = append(this.#text, parent, value, key);
  }

  #find(path: JSONPath): Node | undefined {
    if (this.#parsed?.text !== this.#text) this.#parsed = { text: this.#text, root: parseObject(this.#text) };
    const { root } = this.#parsed;
    return root && findNodeAtLocation(root, path);
  }

  #withRoot(blank: string): string {
    const eol = lineEnding(blank);
    return `${blank}${blank.trim() === '' ? '' : eol}{}${eol}`;
  }
}
