import { parseExpiry, parseScopes } from '../../cli/key/options';

afterEach(() => jest.useRealTimers());

test.each([
  ['90d', '2030-04-01T00:00:00.000Z'],
  [' 12h ', '2030-01-01T12:00:00.000Z'],
  ['30m', '2030-01-01T00:30:00.000Z'],
  ['2030-01-31', '2030-01-31T00:00:00.000Z'],
  ['2030-01-31T18:00Z', '2030-01-31T18:00:00.000Z'],
  ['2030-01-31T18:00:05.250+02:00', '2030-01-31T16:00:05.250Z'],
])('an expiry of "%s" is %s', (text, expected) => {
  jest.useFakeTimers({ now: Date.parse('2030-01-01') });
  expect(new Date(parseExpiry(text)).toISOString()).toBe(expected);
});

test.each(['', '90', '3M', '-1d', '01/02/2030', '2030-02-30', '2030-01-31T18:00', 'tomorrow'])(
  'an expiry of "%s" is refused, not guessed',
  (text) => expect(() => parseExpiry(text)).toThrow('Give a length of time'),
);

test('scopes may be spaced, in capitals or given twice, and an unknown one is refused', () => {
  expect(parseScopes('List, erase,', ['scan'])).toEqual(['scan', 'list', 'erase']);
  for (const text of ['', 'scan,admin']) expect(() => parseScopes(text)).toThrow('scan, list, erase');
});
