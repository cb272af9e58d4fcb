import { parseScanQuery } from '../../../core/http/parse-scan-query';
import { cursorAt } from '../../../core/http/scan-cursor';

const parse = (query) => parseScanQuery(new URLSearchParams(query), 'acc_1');
const ID = 'scn_01JAAAAAAAAAAAAAAAAAAAAAAA';

test.each([
  ['2026-03-01', '2026-03-01T00:00:00.000Z'],
  ['2026-03-01T09:30Z', '2026-03-01T09:30:00.000Z'],
  ['2026-03-01t09:30:00.123456z', '2026-03-01T09:30:00.123Z'],
  ['2026-03-01T09:30:00%2B02:00', '2026-03-01T07:30:00.000Z'],
  ['2026-03-01T09:30:00+02:00', '2026-03-01T07:30:00.000Z'],
  ['2026-03-01 09:30:00-05:00', '2026-03-01T14:30:00.000Z'],
])('since=%s is %s', (text, time) => expect(parse(`since=${text}`).filters.since).toBe(Date.parse(time)));

test.each([
  ['since=2026-03-01T09:30:00', 'a time with its zone'],
  ['until=2026-02-29', 'until must be a date'],
  ['since=2026-03-02&until=2026-03-01', 'since must not be after until'],
  ['limit=1.5', 'from 1 to 200'],
  ['limit=1e2', 'from 1 to 200'],
  ['verdict=clean&verdict=infected', 'verdict can be given only once'],
  ['subject=%20', 'subject must not be empty'],
  [`subject=${'a'.repeat(129)}`, 'at most 128 characters'],
  ['fileHash=1', 'Did you mean "file_hash"?'],
  ['constructor=1', 'Unknown parameter "constructor"'],
  [`cursor=${cursorAt('acc_2', ID)}`, "this account's list"],
  [`cursor=${cursorAt('acc_1', ID).slice(0, -1)}`, 'unchanged'],
])('%s is refused', (query, cause) => expect(() => parse(query)).toThrow(cause));

test('values at their limits are taken', () => {
  const subject = '😀'.repeat(128);
  expect(parse({ limit: 200, subject, verdict: 'Infected', cursor: cursorAt('acc_1', ID) })).toMatchObject({
    limit: 200,
    below: ID,
    filters: { subject, verdict: 'infected' },
  });
  expect(parse('cursor=')).toMatchObject({ limit: 50, below: undefined });
});
