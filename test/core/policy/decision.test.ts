import { CONDITION_NAMES } from '../../../core/contract/conditions';
import { decide } from '../../../core/policy/decision';
import { parsePolicy } from '../../../core/policy/parse';
import { skipped } from '../../../core/report/analysis';
import { newCacheEntry } from '../../../core/results/cache-entry';
import { revise } from '../../../core/results/revision';
import { eventJson } from '../../../core/scans/json';
import { failedResult, finish } from '../../../core/scans/states';
import { HASH, resultOf, scanOf, virusUnder } from '../../support/records';
import { failure, found, gap, reportOf, trait } from '../../support/reports';

const FILE = { filename: 'upload.zip', sizeBytes: 1000 };
const brief = ({ action, reasons }) => [action, ...reasons.map(({ condition }) => condition)].join(' ');
const decided = (policy, events) => brief(decide(policy, FILE, reportOf(events)));
const many = (count, event) => Array.from({ length: count }, (_, index) => event(`part ${index}`));

const EMAIL = found('pii', 'EMAIL');
const unjudged = (condition, analysis = 'text') => ({ ...gap(analysis, 'budget'), affects: [condition] });
const UNREAD_TEXT = gap('text', 'too_large');

test.each([
  [{}, [], 'allow'],
  [{}, [EMAIL, found('secret', 'AWS_ACCESS_KEY'), trait('macro')], 'allow'],
  [{}, [found('nsfw', 'suggestive'), found('toxic', 'INSULT')], 'block nsfw:suggestive toxic:INSULT'],
  [{}, [failure('text', 'unreadable')], 'block failed:unreadable'],
  [{ block: ['pii'], ignore: ['pii:EMAIL'] }, [EMAIL], 'allow'],
  [{ ignore: ['pii'], review: ['pii:EMAIL'] }, [EMAIL, found('pii', 'SSN')], 'review pii:EMAIL'],
  [{ review: ['pii'], block: ['trait'] }, [EMAIL, trait('macro')], 'block trait:macro pii:EMAIL'],
  [{ block: ['pii'] }, [found('pii', 'ADDED_BY_AWS')], 'block pii:ADDED_BY_AWS'],

  // With allow_types, the file is of that type and nothing else.
  [{ allow_types: ['zip'] }, [trait('polyglot')], 'block trait:polyglot'],
  [{ allow_types: ['zip'], ignore: ['trait'] }, [trait('name_mismatch')], 'block trait:name_mismatch'],
  [{ allow_types: ['zip'], review: ['trait:polyglot'] }, [trait('polyglot')], 'review trait:polyglot'],
  [{ allow_types: ['zip'] }, [trait('polyglot', 'a.jpg')], 'allow'],
  [{}, [trait('polyglot'), trait('unknown_data')], 'allow'],

  // A failure holds beside a finding that decides the verdict, and beside another failure.
  [
    { ignore: ['nsfw'] },
    [found('nsfw', 'suggestive'), failure('text', 'unreadable')],
    'block failed:unreadable',
  ],
  [{}, [found('malware', 'A'), failure('virus', 'encrypted')], 'block malware:A failed:encrypted'],
  [
    { review: ['failed:encrypted'] },
    [failure('virus', 'encrypted', 'a'), failure('virus', 'limit_exceeded', 'b')],
    'block failed:limit_exceeded failed:encrypted',
  ],

  // A gap holds a file only for a policy that cares about what it affects.
  [{ block: ['pii', 'secret'], ignore: ['toxic'] }, [unjudged('toxic')], 'allow'],
  [
    { block: ['pii', 'secret'], ignore: ['toxic'] },
    [unjudged('toxic'), gap('text', 'budget', 'scan')],
    'review gap:budget',
  ],
  [{ ignore: ['toxic'], review: ['toxic:INSULT'] }, [unjudged('toxic')], 'review gap:budget'],
  [{ block: ['pii:SSN'] }, [unjudged('pii:NAME')], 'allow'],
  [{ block: ['pii:NAME'] }, [unjudged('pii:NAME')], 'review gap:budget'],
  [{}, [unjudged('nsfw:graphic_violence', 'nsfw')], 'review gap:budget'],
  [{ ignore: ['nsfw:graphic_violence'] }, [unjudged('nsfw:graphic_violence', 'nsfw')], 'allow'],

  [{}, [UNREAD_TEXT, gap('nsfw', 'too_large')], 'review gap:too_large'],
  [{ ignore: ['toxic'] }, [UNREAD_TEXT], 'allow'],
  [{ ignore: ['toxic'], review: ['secret:AWS_SECRET_KEY'] }, [UNREAD_TEXT], 'review gap:too_large'],
  [{ ignore: ['toxic'], block: ['gap:text'] }, [UNREAD_TEXT], 'block gap:text'],
  [{ ignore: ['gap:text'] }, [UNREAD_TEXT, gap('nsfw', 'budget')], 'review gap:budget'],
  [{ ignore: ['gap:too_large'], block: ['gap:text'] }, [UNREAD_TEXT], 'allow'],
  [{ ignore: ['gap:text'], block: ['gap'] }, [UNREAD_TEXT, gap('nsfw', 'budget')], 'block gap:budget'],
  [{ ignore: ['gap', 'gap:unreadable'] }, [gap('virus', 'unreadable')], 'review gap:unreadable'],
  [{ ignore: ['gap:unreadable'], block: ['gap:virus'] }, [gap('virus', 'unreadable')], 'block gap:virus'],

  [{ max_bytes: 1000 }, [], 'allow'],
  [{ max_bytes: 999, allow_types: ['pdf'] }, [], 'block type size'],
])('%j on %j: %s', (policy, events, expected) => {
  expect(decided(policy, events)).toBe(expected);
});

test('an analysis that was not selected, or is off, needs no review', () => {
  const result = resultOf({ nsfw: skipped('not_selected'), text: skipped('engine_off') });
  expect(brief(decide({}, FILE, result))).toBe('allow');
});

test.each([
  ['image/*', 'jpeg', 'image/jpeg', true],
  ['image/*', 'svg', 'image/svg+xml', false],
  ['svg', 'svg', 'image/svg+xml', true],
  ['image/svg+xml', 'svg', 'image/svg+xml', true],
  ['image/png', 'png', 'image/apng', true],
  ['image/heic', 'heic', 'image/heif', true],
  ['audio/ogg', 'opus', 'audio/ogg; codecs=opus', true],
  ['video/mp2p', 'mpg', 'video/MP2P', true],
  ['docx', 'docm', 'application/vnd.ms-word.document.macroenabled.12', false],
  ['zip', 'jar', 'application/java-archive', false],
  ['pdf', 'unknown', 'application/octet-stream', false],
])('allow_types %s and a file of %s, %s: %s', (entry, type, mediaType, isAllowed) => {
  const { action } = decide(parsePolicy({ allow_types: [entry] }), {}, reportOf([], { type, mediaType }));
  expect(action).toBe(isAllowed ? 'allow' : 'block');
});

test('a download that was broken off for its size is past max_bytes, and of no type', () => {
  const policy = { review: ['failed'], allow_types: ['pdf'], max_bytes: 5 };
  expect(brief(decide(policy, {}, failedResult(scanOf(), 'file_too_large', 0)))).toBe(
    'block size failed:file_too_large',
  );
});

describe('what comes after 150 others', () => {
  test.each([
    ['pii:SSN', (part) => found('pii', 'EMAIL', part), found('pii', 'SSN', 'last')],
    ['trait:macro', (part) => trait('html', part), trait('macro', 'last')],
    ['gap:budget', (part) => gap('text', 'too_large', part), gap('text', 'budget', 'last')],
  ])('%s still blocks, and leads the reasons', (condition, other, last) => {
    const policy = { block: [condition], review: ['pii', 'trait', 'gap'] };
    const { action, reasons } = decide(policy, FILE, reportOf([...many(150, other), last]));
    expect([action, reasons[0]]).toMatchObject(['block', { condition, path: ['last'] }]);
  });

  test('a signature that has lost its path blocks once the others are dismissed, and is a reason if named', () => {
    const result = reportOf([...many(150, (part) => found('malware', part.slice(0, 6), part))]);
    const { virus } = result.analyses;
    const dismissed = virus.findings.map(({ name }) => `malware:${name}`);
    virus.findings.push({ kind: 'malware', name: 'Last', count: 1 });
    expect(brief(decide({ block: ['malware:Last'] }, FILE, result))).toContain('malware:Last');
    expect(brief(decide({}, FILE, { ...result, dismissed }))).toBe('block malware:Last');
  });
});

describe('the reasons', () => {
  const everything = (...path) =>
    Object.entries(CONDITION_NAMES).flatMap(([kind, names]) =>
      (kind === 'malware' ? ['Some.Signature'] : names).flatMap((name) => {
        if (kind === 'failed' || ['virus', 'nsfw', 'text'].includes(name)) return [];
        return kind === 'gap' ? gap('text', name, ...path) : found(kind, name, ...path);
      }),
    );
  const ALL = { block: Object.keys(CONDITION_NAMES) };

  test('have plain words for every condition', () => {
    const reasons = everything().flatMap((event) => decide(ALL, FILE, reportOf([event])).reasons);
    expect(new Set(reasons.map(({ condition }) => condition)).size).toBe(everything().length);
    for (const { message } of reasons) expect(message).toMatch(/^upload\.zip [a-z][^_]+\.$/);
    expect(JSON.stringify(reasons)).not.toMatch(/undefined|personal data/);
  });

  test('are bounded, and repeat no condition while another is left out', () => {
    const events = many(150, (part) => everything(part.padEnd(390, 'x'))).flat();
    const { reasons } = decide(ALL, { filename: 'x'.repeat(255) }, reportOf(events));
    expect([reasons.length, new Set(reasons.map(({ condition }) => condition)).size]).toEqual([100, 100]);
    expect(JSON.stringify(reasons).length).toBeLessThan(120_000);
  });

  test.each([
    ['report.docm', [], 'report.docm contains a macro.'],
    [null, [], 'The file contains a macro.'],
    [null, ['a.doc'], 'a.doc in the file contains a macro.'],
    ['in.zip', ['mail.eml', 'a.doc'], 'a.doc in mail.eml in in.zip contains a macro.'],
    ['a.jpg', ['(data after the end)'], 'Extra data at the end of a.jpg contains a macro.'],
    [null, ['(data before the start)'], 'Extra data at the start of the file contains a macro.'],
    ['a.html', ['(data URL 12)'], 'A file embedded in a.html contains a macro.'],
    ['a.exe', ['(file at byte 512)', 'b.doc'], 'b.doc in a file embedded in a.exe contains a macro.'],
    ['a.doc', ['(unused sectors)'], 'Data stored in a.doc contains a macro.'],
    ['a.zip', [''], 'A file with no name in a.zip contains a macro.'],
    ['(data URL 1)', ['(draft)'], '(draft) in (data URL 1) contains a macro.'],
    ['a\u202Ecod.exe', ['b\r\n\x1b'], 'b��� in a�cod.exe contains a macro.'],
  ])('name %j and %j', (filename, path, message) => {
    const { reasons } = decide({ block: ['trait:macro'] }, { filename }, reportOf([trait('macro', ...path)]));
    expect(reasons).toEqual([{ condition: 'trait:macro', action: 'block', path, message }]);
  });

  test.each([
    [10 * 1024 * 1024, '10 MB'],
    [5_000_000, '5,000,000 bytes'],
  ])('state a limit of %d as %s', (max_bytes, limit) => {
    const [{ message }] = decide({ max_bytes }, { sizeBytes: 10 ** 9 }, reportOf([])).reasons;
    expect(message).toBe(`The file is larger than the limit of ${limit}.`);
  });
});

test('a rescan that leaves a scan mixed sends the new decision, after the old one that was still owed', () => {
  const result = reportOf([found('nsfw', 'suggestive'), found('toxic', 'INSULT')]);
  const file = {
    ...newCacheEntry({ accountId: 'acc_1', hash: HASH }, '', 0),
    detection: virusUnder('v2', ['A']),
  };
  const sent = (policy) => {
    const scan = revise(
      finish(scanOf({ policy, webhookUrl: 'https://a.example' }), result, undefined),
      file,
      0,
    );
    return scan.events
      .map((event) => JSON.parse(eventJson(scan, event, event.result ?? scan.result)))
      .map(({ event, verdict, decision }) => [event, verdict, decision?.action]);
  };
  expect(sent({ ignore: ['nsfw', 'toxic'] })).toEqual([
    ['scan.complete', 'mixed', 'allow'],
    ['scan.verdict_updated', 'mixed', 'block'],
  ]);
  expect(sent(undefined)).toEqual([['scan.complete', 'mixed', undefined]]);
});
