import { PiiEntityType } from '@aws-sdk/client-comprehend';
import { describeError, describeResult } from '../../cli/scan/line';
import { PII_TYPES, ScanFailedError } from '../../client';

const finding = (kind, name, ...path) => ({ kind, name, path, count: 1 });
const gap = (analysis, reason, ...path) => ({ analysis, reason, path });
const many = (make) => Array.from({ length: 99 }, (_, index) => make(index));

const analysesOf = (reasons = {}) =>
  Object.fromEntries(['virus', 'nsfw', 'text'].map((name) => [name, { reason: reasons[name] ?? null }]));

const lineOf = (verdict, details, signature = null) =>
  describeResult(
    {
      verdict,
      virus: { signature },
      nsfw: { categories: [] },
      details: { filename: 'f.zip', analyses: analysesOf(), ...details },
    },
    'uploads/f.zip',
  );

test.each([
  ['in the file itself', [finding('malware', 'Sig')], 'INFECTED (Sig)'],
  ['two levels down', [finding('malware', 'Sig', 'b.eml', 'c')], 'INFECTED: Sig in f.zip › b.eml › c'],
  ['beside personal data', [finding('malware', 'Sig'), finding('pii', 'EMAIL', 'b')], 'INFECTED (Sig)'],
  [
    'beside a secret',
    [finding('malware', 'Sig'), finding('secret', 'AWS_ACCESS_KEY', 'b')],
    'INFECTED (Sig)',
  ],
  ['that is a token', [finding('secret', 'NPM_TOKEN', 'b')], 'INFECTED (Sig; secrets: NPM_TOKEN)'],
  [
    'under a name that imitates the line',
    [finding('malware', 'Sig', 'a › b: clean')],
    'INFECTED: Sig in f.zip › a \\u203a b\\u003a clean',
  ],
])('a finding %s', (_, findings, line) => {
  expect(lineOf('infected', { findings }, 'Sig')).toBe(line);
});

test('many findings make a short line that hides no kind', () => {
  const findings = [
    ...many((at) => finding('malware', `Sig${at}`, `${at}`)),
    finding('toxic', 'INSULT', 't'),
  ];
  expect(lineOf('mixed', { findings })).toBe(
    'MIXED: Sig0 in f.zip › 0; INSULT in f.zip › t; Sig1 in f.zip › 1; and at least 97 more',
  );
});

test('every trait is named once, with the first part that has it', () => {
  const traits = [
    ...many((at) => ({ name: 'script', path: [`${at}: clean`] })),
    { name: 'archive', path: [] },
  ];
  expect(lineOf('clean', { traits })).toBe(
    'clean (traits: script in f.zip › 0\\u003a clean and at least 98 more, archive)',
  );
});

test('a gap is said once for all its analyses, beside an engine that is off', () => {
  const details = {
    gaps: [gap('virus', 'unreadable', 'a.pdf'), gap('text', 'unreadable', 'a.pdf')],
    analyses: analysesOf({ nsfw: 'engine_off', text: 'unreadable' }),
  };
  expect(lineOf('clean', details)).toBe(
    'clean (no image analysis: engine_off; not checked for malware or text: f.zip › a.pdf, because some of it could not be read)',
  );
});

test("a newer service's reason is shown as it is", () => {
  expect(lineOf('clean', { gaps: [gap('text', 'unheard_of')] })).toBe(
    'clean (not checked for text: f.zip, because of the gap unheard_of)',
  );
});

test('a failure names first the part that caused it', () => {
  const gaps = [...many((at) => gap('virus', 'unreadable', `${at}`)), gap('virus', 'encrypted', 'pay.xlsx')];
  const error = new ScanFailedError('scn_1', 'encrypted', undefined, { reason: 'encrypted', gaps });
  const line = describeError(error, '-');
  expect(line).toMatch(
    /^NOT SCANNED\. .*: encrypted \(not checked for malware: - › pay\.xlsx, because it is locked/,
  );
  expect(line).toMatch(/; and at least 97 more\)$/);
});

test.each([
  ['absent, as release 0.1.0 answers', undefined],
  ['null, as for a scan that it stored', null],
])('with the lists %s, the line is as that release printed it', (_, none) => {
  const lists = { filename: none, findings: none, gaps: none };
  const analyses = analysesOf({ nsfw: 'inside_archive', text: 'inside_archive' });
  expect(lineOf('infected', { ...lists, analyses }, 'Sig')).toBe(
    'INFECTED (Sig, no image analysis: inside_archive, no text analysis: inside_archive)',
  );
  const error = new ScanFailedError('scn_1', 'encrypted', undefined, lists);
  expect([error.gaps, describeError(error, 'f.zip')]).toEqual([
    null,
    'NOT SCANNED. The file could not be checked: encrypted',
  ]);
});

test("the known types of personal data hold all of Comprehend's", () => {
  expect(Object.values(PiiEntityType).filter((type) => !PII_TYPES.includes(type))).toEqual(['ALL']);
});
