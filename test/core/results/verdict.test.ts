import fc from 'fast-check';
import { scanSchema, webhookEventSchema } from '../../../core/contract/responses';
import { VERDICTS } from '../../../core/contract/vocabulary';
import { failed } from '../../../core/report/analysis';
import { dismiss } from '../../../core/results/findings';
import { dismissalFor, judge } from '../../../core/results/verdict';
import { eventJson, scanJson } from '../../../core/scans/json';
import {
  analysesOf,
  anyAnalyses,
  image,
  resultOf,
  SEEDED,
  scanOf,
  text,
  virusUnder,
} from '../../support/records';

const infected = virusUnder('v1', ['A']);
const nude = image(['explicit_nudity']);
const insult = text(['INSULT']);

test.each([
  ['nothing found', {}, 'clean', null],
  ['PII and a bad mood', { text: text() }, 'clean', null],
  ['malware', { virus: infected }, 'infected', null],
  ['an image', { nsfw: nude }, 'nsfw', null],
  ['a text', { text: insult }, 'toxic', null],
  ['malware and an image', { virus: infected, nsfw: nude }, 'mixed', null],
  ['an image and a text', { nsfw: nude, text: insult }, 'mixed', null],
  ['malware beside a failure', { virus: infected, text: failed('text', 'unreadable') }, 'infected', null],
  [
    'a finding beside a failed malware scan',
    { virus: failed('virus', 'encrypted'), text: insult },
    'failed',
    'encrypted',
  ],
  [
    'a failed content analysis',
    { nsfw: failed('nsfw', 'engine_unavailable') },
    'failed',
    'engine_unavailable',
  ],
  [
    "a failed content analysis beside the other one's finding",
    { nsfw: failed('nsfw', 'unreadable'), text: insult },
    'toxic',
    null,
  ],
])('%s', (_name, given, verdict, reason) => {
  expect(judge(analysesOf(given))).toEqual({ verdict, reason });
});

test('nothing with a part unchecked is clean, whatever an operator dismisses', () => {
  const everything = ['malware:A', 'malware:B', 'nsfw:suggestive', 'toxic:INSULT'];
  fc.assert(
    fc.property(anyAnalyses, (analyses) => {
      const isUnchecked = Object.values(analyses).some(({ gaps }) => gaps.length > 0);
      expect(judge(dismiss(analyses, everything)).verdict).toBe(isUnchecked ? 'failed' : 'clean');
    }),
    SEEDED,
  );
});

test('an override reaches the verdict that it names, and never invents a finding', () => {
  fc.assert(
    fc.property(anyAnalyses, fc.constantFrom(...VERDICTS), (analyses, verdict) => {
      const dismissal = dismissalFor(analyses, verdict);
      if (dismissal) expect(judge(dismiss(analyses, dismissal)).verdict).toBe(verdict);
      if (judge(analyses).verdict === 'clean') expect(dismissal).toBeUndefined();
    }),
    SEEDED,
  );
  expect(dismissalFor(analysesOf({ virus: infected, nsfw: nude }), 'nsfw')).toEqual(['malware:A']);
});

test('every result fits the wire contract, and shows no failed analysis as clean', () => {
  fc.assert(
    fc.property(anyAnalyses, fc.boolean(), (analyses, withDetails) => {
      const scan = scanOf({ status: 'complete', result: resultOf(analyses), webhookDetails: withDetails });
      scanSchema.parse(JSON.parse(scanJson(scan, withDetails)));
      const event = webhookEventSchema.parse(
        JSON.parse(eventJson(scan, { type: 'scan.complete' }, scan.result)),
      );
      for (const [name, { status }] of Object.entries(analyses)) {
        if (status === 'failed') expect(event[name].clean).toBe(false);
      }
      expect('text' in event).toBe(analyses.text.status !== 'skipped');
    }),
    SEEDED,
  );
});
