import fc from 'fast-check';
import { failed } from '../../../core/report/analysis';
import { newCacheEntry, remember, retain, settledAnalyses } from '../../../core/results/cache-entry';
import { historyOf } from '../../../core/results/history';
import { addOverride } from '../../../core/results/overrides';
import {
  chargeRescan,
  RESCAN_LIMITS,
  recordRescan,
  scheduleRescan,
  watchedVersion,
} from '../../../core/results/rescan-states';
import { revise, revisedResult } from '../../../core/results/revision';
import { judgeResult } from '../../../core/scans/record';
import { finish } from '../../../core/scans/states';
import { anyAnalyses, HASH, image, resultOf, SEEDED, scanOf, text, virusUnder } from '../../support/records';

const KEYS = { definitionsVersion: 'v1', engineVersion: 'e1', nsfw: 'n', text: 't' };
const EVERYTHING = { scanTypes: ['virus', 'nsfw'], requested: [] };
const outline = { type: 'text', mediaType: 'text/plain', partsTotal: 0 };
const made = (fresh, keys = KEYS) => ({ outline, traitGaps: [], fresh, keys });
const byEngine = (engineVersion, signatures = []) => ({ ...virusUnder('v1', signatures), engineVersion });
const blank = newCacheEntry({ accountId: 'acc_1', hash: HASH }, 0);
const judged = remember(blank, made({ virus: byEngine('e1'), nsfw: image(), text: text() }), 0);
const kept = retain(judged, { scanId: 'scn_1', judgedUnder: 'v1' }, 100, 0);

test.each([
  ['nothing', {}, []],
  ['the definitions', { definitionsVersion: 'v2' }, ['virus']],
  ['the definitions, to none', { definitionsVersion: undefined }, ['virus']],
  ['the readers or tools', { engineVersion: 'e2' }, ['virus', 'nsfw', 'text']],
  ['the image settings', { nsfw: 'other' }, ['nsfw']],
  ['the text settings', { text: 'other' }, ['text']],
])('a change of %s repeats only its own analysis', (_name, change, repeated) => {
  const settled = settledAnalyses(judged, EVERYTHING, { ...KEYS, ...change });
  expect(['virus', 'nsfw', 'text'].filter((name) => !settled[name])).toEqual(repeated);
});

test('failures, and results under older definitions, are not cached', () => {
  const failures = {
    virus: { ...failed('virus', 'encrypted'), definitions: virusUnder('v1').definitions },
    nsfw: failed('nsfw', 'unreadable'),
    text: failed('text', 'unreadable'),
  };
  expect(remember(blank, made(failures), 0)).toBe(blank);
  expect(remember(judged, made({ virus: virusUnder('v0', ['A']) }), 0).virus).toBe(judged.virus);
});

describe('whatever the order in which results reach the cache', () => {
  const interrupted = { reason: 'limit_exceeded', path: [], affects: ['malware'], transient: 'interruption' };
  const anyRun = fc
    .tuple(fc.constantFrom('v0', 'v1'), fc.subarray(['A', 'B']), fc.subarray([interrupted]))
    .map(([version, names, gaps]) => virusUnder(version, names, { gaps, engineVersion: 'e1' }));
  const entryAfter = (runs) => runs.reduce((entry, virus) => remember(entry, made({ virus }), 0), blank);
  const isCurrent = ({ definitions }) => definitions.version === 'v1';

  test('no detection is forgotten, by an earlier scan or by the next upload', () => {
    fc.assert(
      fc.property(fc.array(anyRun, { maxLength: 6 }), (runs) => {
        const entry = entryAfter(runs);
        const current = runs.filter(isCurrent);
        const matches = new Set(current.flatMap(({ findings }) => findings.map(({ name }) => name)));
        const cached = settledAnalyses(entry, EVERYTHING, KEYS).virus;
        expect(cached !== undefined).toBe(current.some(({ gaps }) => gaps.length === 0));
        if (matches.size === 0) return;
        expect(new Set(entry.detection.findings.map(({ name }) => name))).toEqual(matches);
        for (const virus of [...runs, cached ?? current[0]])
          expect(judgeResult(revisedResult(resultOf({ virus }), entry)).verdict).toBe('infected');
      }),
      SEEDED,
    );
  });

  test('an override of one match does not hide another', () => {
    const override = { at: 1, scanId: 's', verdict: 'clean', reason: 'Ours' };
    const entry = addOverride(entryAfter([byEngine('e1', ['B']), byEngine('e1', ['A'])]), override, [
      'malware:A',
    ]);
    const result = revisedResult(resultOf({ virus: byEngine('e1', ['A']) }), entry);
    expect(judgeResult(result).verdict).toBe('infected');
  });
});

describe('under the same definitions, a newer scanner', () => {
  const upgraded = (file, signatures) =>
    remember(file, made({ virus: byEngine('e2', signatures) }, { ...KEYS, engineVersion: 'e2' }), 0);
  const verdictOf = (virus, file) =>
    judgeResult(revisedResult(resultOf({ virus, nsfw: image(), text: text() }), file)).verdict;

  test('that finds more revises the earlier scans', () => {
    const file = upgraded(judged, ['A']);
    expect(file.revisionDueAt).toBe(0);
    expect(verdictOf(byEngine('e1'), file)).toBe('infected');
  });

  test('that finds less does not undo the match', () => {
    const infected = remember(blank, made({ virus: byEngine('e1', ['A']) }), 0);
    expect(verdictOf(byEngine('e2'), upgraded(infected, []))).toBe('infected');
  });
});

test('a rescan is owed only under newer definitions, and only while the file is kept', () => {
  expect(scheduleRescan(kept, 'v1', 1)).toBe(kept);
  expect(scheduleRescan(kept, 'v2', 99).retained.rescan).toBeDefined();
  expect(scheduleRescan(kept, 'v2', 100).retained).toBeUndefined();
});

test("a later upload's finding is owed to earlier scans, also when their copy has gone", () => {
  const owedAt = (file) => remember(file, made({ virus: virusUnder('v2', ['A']) }), 7).revisionDueAt;
  expect([kept, judged, blank].map(owedAt)).toEqual([7, 7, undefined]);
});

test('a repeated rescan message uses up one rescan, not two', () => {
  const once = recordRescan(scheduleRescan(kept, 'v2', 1), virusUnder('v2'), 'v2', 1);
  expect(recordRescan(once, virusUnder('v2'), 'v2', 2).retained.rescansLeft).toBe(1);
  expect(watchedVersion(recordRescan(once, virusUnder('v3'), 'v3', 2))).toBeUndefined();
});

test('rescans never take a finding away, and each change of verdict is one event', () => {
  const rescans = fc.array(fc.constantFrom([], ['A'], ['B']), { maxLength: 5 });
  fc.assert(
    fc.property(anyAnalyses, rescans, (analyses, findings) => {
      let scan = finish(scanOf({ webhookUrl: 'https://receiver.example' }), resultOf(analyses), undefined);
      let file = kept;
      const verdicts = [judgeResult(scan.result).verdict];
      for (const [index, signatures] of findings.entries()) {
        file = recordRescan(file, virusUnder(`v${index + 2}`, signatures), `v${index + 2}`, index);
        scan = revise(scan, file, index);
        expect(revise(scan, file, index)).toBe(scan);
        if (judgeResult(scan.result).verdict !== verdicts.at(-1))
          verdicts.push(judgeResult(scan.result).verdict);
      }
      const isDetected = analyses.virus.status !== 'skipped' && findings.some(({ length }) => length > 0);
      if (isDetected) expect(verdicts.at(-1)).toMatch(/infected|mixed/);
      else expect(verdicts).toHaveLength(1);
      expect(scan.events.map(({ previousVerdict }) => previousVerdict)).toEqual([
        undefined,
        ...verdicts.slice(0, -1),
      ]);
    }),
    SEEDED,
  );
});

test('a rescan that keeps crashing the scanner is given up after the second try, and its scans say so', () => {
  const crash = (entry) => chargeRescan(entry, RESCAN_LIMITS.upload.longestMs, RESCAN_LIMITS.upload, 5000);
  const twice = crash(crash(scheduleRescan(kept, 'v2', 1)));
  expect(twice.retained).toBeDefined();
  expect(crash(twice).retained).toBeUndefined();
  const scan = finish(scanOf({ source: { kind: 'upload' } }), resultOf(), undefined);
  const eventsAfter = (entry) => historyOf(revise(scan, entry, 6000)).map(({ event }) => event);
  expect([twice, crash(twice)].map(eventsAfter)).toEqual([['completed'], ['completed', 'rescan_abandoned']]);
});
