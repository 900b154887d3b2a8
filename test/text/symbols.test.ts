import { expect, test } from 'vitest';
import { findSymbols, mergeSymbols, SYMBOL_LIMIT } from '../../src/text/symbols.ts';

test.each([
  ['Look at src/cart.ts:41:7, then ./README.md.', ['src/cart.ts', 'README.md']],
  ['`total` calls applyDiscount() and MAX_ITEMS in Cart::new', ['total', 'applyDiscount', 'MAX_ITEMS', 'Cart::new']],
  ['Edit src\\win\\paths.rs, the Dockerfile and .gitignore', ['src/win/paths.rs', 'Dockerfile', '.gitignore']],
  ['see @lib/db.py', ['lib/db.py']],
  ['请修改src/cart.ts里的getTotal', ['src/cart.ts', 'getTotal']],
  ['Read and/or write, e.g. with Node.js on GitHub: https://example.com/a.html, v1.2.3, `true`, `a1b2c3d`', []],
  ['```\nconst someLocal = load("conf/app.yaml");\n```\nin parseConfig', ['parseConfig', 'conf/app.yaml']],
])('the symbols of %j are %j', (text, symbols) => {
  expect(findSymbols(text)).toEqual(symbols);
});

test('a listing gives no more than the limit', () => {
  const listing = Array.from({ length: 500 }, (_, index) => `src/file${index}.ts`).join('\n');
  expect(findSymbols(listing)).toHaveLength(SYMBOL_LIMIT);
});

test("a file's short name gives way to its path", () => {
  expect(mergeSymbols(['src/cart.ts'], ['cart.ts', 'total', 'art.ts'])).toEqual(['src/cart.ts', 'total', 'art.ts']);
});
