import fc from 'fast-check';
import { expect, it } from 'vitest';
import { queryTerms } from '../../../src/features/search/query-terms.ts';
import { splitPassages } from '../../../src/store/index/passages.ts';
import { roughTermsOf, termsOf } from '../../../src/store/index/terms.ts';

const finds = (query: string, text: string) => queryTerms(query).some((term) => termsOf(text).includes(term));

it.each([
  ['user', 'getUserById'],
  ['get_user_by_id', 'call getUserById first'],
  ['getTotal', 'cart.getTotal()'],
  ['server', 'HTTPServer'],
  ['checkout', 'src/pages/checkout.tsx'],
  ['retries', 'we retried it'],
  ['cafe', 'Café'],
  ['sqlite', 'ＳＱＬｉｔｅ'],
  ['9f3c2ab', 'see 9f3c2ab41d07e6558a90b1c2d3e4f5a6b7c8d9e0'],
  ['9f3c2ab41d07', 'see 9f3c2ab41d07e6558a90b1c2d3e4f5a6b7c8d9e0'],
  ['缓存', '我们决定使用缓存来加速'],
  ['猫', '这是猫的照片'],
  ['キャッシュ', 'Redisキャッシュを削除'],
  ['redis', 'Redisキャッシュを削除'],
  ['캐시', '캐시를 삭제했다'],
  ['C++', 'ported to c++ last week'],
  ['not', 'it is not there'],
])('finds %j in %j', (query, text) => {
  expect(finds(query, text)).toBe(true);
});

it.each([
  ['C#', 'ported to C++'],
  ['缓存', '存在问题'],
  ['what is the zeppelin', 'what is the matter'],
])('does not find %j in %j', (query, text) => {
  expect(finds(query, text)).toBe(false);
});

it('makes terms that hold no space, from any text', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (text) => termsOf(text).every((term) => /^\S+$/.test(term))),
    { seed: 2026 },
  );
});

it('cuts a text into passages that lose nothing and split no character', () => {
  const texts = fc.array(fc.constantFrom('word ', 'An end. ', '\n', '😀', '字', 'x'.repeat(300)), { size: 'large' });
  const bare = (text: string) => text.replace(/\s/g, '');
  fc.assert(
    fc.property(texts, (pieces) => {
      const text = pieces.join('').repeat(3);
      const passages = splitPassages(text);
      expect(bare(passages.join(''))).toBe(bare(text));
      expect(passages.filter((passage) => passage.length > 601 || /\p{Cs}/u.test(passage))).toEqual([]);
    }),
    { seed: 2026 },
  );
  expect(splitPassages(`a${'😀'.repeat(400)}`).filter((passage) => /\p{Cs}/u.test(passage))).toEqual([]);
});

it('has every term of a text among its rough terms', () => {
  const stem = fc.constantFrom('possib', 'hop', 'rel', 'sk', 'caf', 'getUser', 'C', '数据库', 'ＡＰＩ', 'a1b2c3d4e5');
  const ending = fc.constantFrom('', 'ility', 'ing', 'ational', 'y', 'ies', 'é', '.total', '_id', '-run', '++', '…');
  const words = fc.array(fc.tuple(stem, ending).map((parts) => parts.join('')));
  const holds = (text) => termsOf(text).every(roughTermsOf(text).has);
  fc.assert(
    fc.property(words, (list) => holds(list.join(' '))),
    { seed: 1 },
  );
  expect(roughTermsOf('the cart total').has('invoic')).toBe(false);
});
