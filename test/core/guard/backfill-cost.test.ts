import { progressLine } from '../../../cli/bucket/progress';
import { MB } from '../../../core/contract/limits';
import { backfillSchema, newBackfill } from '../../../core/guard/backfill/record';
import { retrievalDollars } from '../../../core/guard/backfill/retrieval';

const GB = 1024 * MB;
const backfill = newBackfill({ bucket: 'b', id: '1', prefixes: [''], all: false, startedAt: 0 });

test.each([
  ['STANDARD', GB, 1024, 0],
  [undefined, GB, 1024, 0],
  ['STANDARD_IA', GB, 1024, 10.25],
  ['ONEZONE_IA', GB, 1024, 10.25],
  ['GLACIER_IR', GB, 1024, 30.77],
  ['GLACIER_IR', 1, 1_000_000, 50],
  ['INTELLIGENT_TIERING', GB, 1024, 36.86],
  // Never tiered, never served, and too large to be read.
  ['INTELLIGENT_TIERING', 128 * 1024 - 1, 1_000_000, 0],
  ['DEEP_ARCHIVE', GB, 1024, 0],
  ['GLACIER_IR', 2 * GB, 1024, 0],
])('in %s, versions of %d bytes, %d of them, add $%d', (storageClass, sizeBytes, count, dollars) => {
  expect(count * retrievalDollars({ storageClass, sizeBytes })).toBeCloseTo(dollars);
});

test('the estimate for 1 TB in Glacier Instant Retrieval includes reading it', () => {
  const retrieval = 1024 * retrievalDollars({ storageClass: 'GLACIER_IR', sizeBytes: GB });
  const total = { cursor: { prefixIndex: 1 }, versions: 1024, bytes: 1024 * GB, retrievalDollars: retrieval };
  expect(progressLine({ ...backfill, total })).toContain(
    'Estimated cost: about $37.64, of which about $30.77 for retrieval.',
  );
});

test('a backfill that was stored without these counts goes on, and reads every class as it did', () => {
  const { unread, total, ...stored } = backfill;
  const { retrievalDollars, ...earlierTotal } = total;
  expect(backfillSchema.parse({ ...stored, total: earlierTotal })).toEqual(backfill);
});
