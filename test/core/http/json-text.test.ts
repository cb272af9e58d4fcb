import fc from 'fast-check';
import { compactJson, membersJson } from '../../../core/http/json-text';
import { SEEDED } from '../../support/records';

const anyValue = fc.jsonValue({ stringUnit: 'binary' });

test('any JSON, however it is spaced, compacts to what JSON.stringify gives', () => {
  fc.assert(
    fc.property(anyValue, fc.constantFrom('', ' ', '\t', '\r\n'), (value, indent) => {
      expect(compactJson(` ${JSON.stringify(value, null, indent)}\n`, 1e9)).toBe(JSON.stringify(value));
    }),
    SEEDED,
  );
});

test('the member that is cut out is the one that JSON.parse sees', () => {
  const names = fc.constantFrom('"metadata"', '"m\\u0065tadata"', '"other"', '"\\"metadata\\""');
  const values = fc.oneof(anyValue, fc.constantFrom('metadata', { metadata: 1 }, ['metadata', { a: 1 }]));
  fc.assert(
    fc.property(fc.array(fc.tuple(names, values)), (members) => {
      const json = `{ ${members.map(([name, value]) => `${name} : ${JSON.stringify(value)}`).join(' ,\n')} }`;
      const member = membersJson(json, 'metadata').at(-1);
      expect(member && JSON.parse(member)).toEqual(JSON.parse(json).metadata);
    }),
    SEEDED,
  );
});

test('numbers keep their digits, and size is counted in UTF-8 whatever the escapes', () => {
  expect(compactJson('{ "id": 9007199254740993, "x": 1e21, "y": -0.10 }', 100)).toBe(
    '{"id":9007199254740993,"x":1e21,"y":-0.10}',
  );
  expect(compactJson('"\\u00fc"', 4)).toBe('"ü"');
  expect(compactJson('"\\u00fc"', 3)).toBeUndefined();
});

test('deep nesting does not overflow the stack', () => {
  const deep = '['.repeat(200_000) + ']'.repeat(200_000);
  expect(membersJson(`{"a":${deep},"metadata":{}}`, 'metadata')).toEqual(['{}']);
  expect(compactJson(deep, 4096)).toBeUndefined();
});
