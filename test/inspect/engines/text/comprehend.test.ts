import { ComprehendClient } from '@aws-sdk/client-comprehend';
import fc from 'fast-check';
import { recordMetric } from '../../../../core/aws/telemetry';
import { newCacheEntry, remember } from '../../../../core/results/cache-entry';
import { startContentServices } from '../../../../tools/aws-stub/content-services';
import { ABUSE, prose, quoted } from '../../../support/content-samples';
import {
  memoryPaidAnswers,
  startInspector,
  transientCauses,
  withInspector,
} from '../../../support/inspector';
import { tokenOf } from '../../../support/made-up-secrets';

jest.mock('../../../../core/aws/telemetry');

const NO_MODEL = expect.stringContaining('text model is not in use');

let services;
let aws;

beforeAll(async () => {
  services = await startContentServices();
  Object.assign(process.env, services.env);
  aws = startInspector({ text: { engine: 'aws' } });
});
beforeEach(() => {
  services.reset();
  recordMetric.mockClear();
});
afterAll(() => Promise.all([aws.stop(), services.stop()]));

const recorded = (metric) =>
  recordMetric.mock.calls.reduce((sum, [name, value = 1]) => sum + (name === metric ? value : 0), 0);
const segments = () =>
  services.callsTo('DetectToxicContent').flatMap(({ input }) => input.TextSegments.map(({ Text }) => Text));
const withBudget = (budgetCharacters, text) =>
  withInspector({ text: { engine: 'aws', budgetCharacters } }, (other) => other.text(text));

test('a text that fits goes whole to every call, and its cost is recorded', async () => {
  const text = `${prose(2500)}Jane Doe is here.`;
  const result = await aws.text(text);
  expect(result).toMatchObject({
    engine: 'comprehend',
    toxic: { labels: [], maxScore: 0.03 },
    sentiment: { dominant: 'NEUTRAL', scores: { positive: 0.05, negative: 0.1, neutral: 0.84, mixed: 0.01 } },
    charactersSent: 3 * text.length + 300,
    notes: [],
  });
  expect(quoted(text, result.pii.entities)).toEqual([['NAME', 'Jane Doe']]);
  expect(segments().join('').length).toBe(text.length);
  expect(recorded('PaidAnalysisDollars')).toBeCloseTo(services.billed().dollars, 8);
});

test.each([
  [{ Toxicity: 0.4, HATE_SPEECH: 0.8, INSULT: 0.75, SEXUAL: 0.6 }, ['HATE_SPEECH', 'INSULT'], 0.8],
  [{ Toxicity: 0.91234, PROFANITY: 0.3 }, ['PROFANITY'], 0.9123],
  [{ Toxicity: 0.5, INSULT: 0.69 }, [], 0.69],
])('%j gives %j, whatever the built-in model thinks', async (scores, labels, maxScore) => {
  services.answers.toxicity = () => scores;
  expect((await aws.text(ABUSE)).toxic).toEqual({ labels, maxScore });
});

test('an insult across a cut is sent whole, and offsets after emoji point at the address', async () => {
  services.answers.language = () => 'en';
  services.answers.toxicity = (segment) =>
    segment.includes('you are a total idiot') ? { Toxicity: 0.9, INSULT: 0.9 } : {};
  for (let characters = 280; characters < 340; characters += 3) {
    const text = `${'語'.repeat(characters)} you are a total idiot ${'語'.repeat(3700)} 😀😀 jo@example.com`;
    const { toxic, pii } = await aws.text(text);
    expect(toxic.labels).toEqual(['INSULT']);
    expect(quoted(text, pii.entities)).toEqual([['EMAIL', 'jo@example.com']]);
  }
});

test.each([
  ['PASSWORD', ['secret AWS_ACCESS_KEY 1', 'pii AWS_ACCESS_KEY 1', 'pii PASSWORD 1']],
  ['AWS_ACCESS_KEY', ['secret AWS_ACCESS_KEY 1', 'pii AWS_ACCESS_KEY 1']],
])('a key that Comprehend calls %s is one secret', async (type, expected) => {
  services.answers.pii = { [type]: /AKIA\w+/g };
  const { findings } = await aws.text(`Sign in with AKIA${'IOSFODNN7EXAMPLE'} from now on.`);
  expect(findings.map(({ kind, name, count }) => `${kind} ${name} ${count}`)).toEqual(expected);
});

test('a token and a national number outlive the names that Comprehend gives them', async () => {
  services.answers.pii = { AWS_SECRET_KEY: /ghp_\w+/g, PHONE: /\b\d{9}\b/g };
  const { findings } = await aws.text(`My BSN is 111222333 and my token is ${tokenOf('GITHUB_TOKEN')}.`);
  expect(findings.map(({ kind, name, count }) => `${kind} ${name} ${count}`)).toEqual(
    expect.arrayContaining(['secret GITHUB_TOKEN 1', 'pii NL_BSN 1', 'pii PHONE 1']),
  );
});

test('a long text spends the budget on its worst passages, and keeps built-in PII without doubles', async () => {
  const section = (n) => `${prose(5000)}Jane Doe is user${n}@example.com at 192.0.2.${n}.\n`;
  const text = Array.from({ length: 80 }, (_, n) => section(n) + (n === 61 ? ABUSE : '')).join('');
  const { toxic, pii, notes } = await aws.text(text);
  expect(toxic.labels).toEqual(['INSULT']);
  expect(services.billed().characters).toBeLessThanOrEqual(10_000);
  expect(services.billed().characters).toBeGreaterThan(9000);
  const names = services
    .callsTo('DetectPiiEntities')
    .flatMap(({ input }) => input.Text.match(/Jane Doe/g) ?? []);
  expect(names.length).toBeGreaterThan(0);
  expect(pii.count).toBe(160 + names.length);
  expect(new Set(pii.entities.map((entity) => entity.beginOffset)).size).toBe(100);
  expect(notes).toContainEqual(expect.stringContaining('For toxicity, Comprehend read'));
});

test('a large budget is sent in requests that AWS accepts', async () => {
  const text = prose(150_000);
  expect(await withBudget(1e6, text)).toMatchObject({ notes: [], charactersSent: 3 * text.length + 300 });
});

test('no text and no budget makes a request that AWS refuses, or costs more than the budget', async () => {
  const pieces = fc.constantFrom(
    prose(600),
    ABUSE,
    '😀'.repeat(260),
    'é'.repeat(499),
    '\r\n'.repeat(950),
    ' ',
    'a',
    'jo@example.com',
  );
  for (const budgetCharacters of [0, 299, 700, 2500, 10_000]) {
    await withInspector({ text: { engine: 'aws', budgetCharacters } }, (inspector) =>
      fc.assert(
        fc.asyncProperty(fc.array(pieces, { minLength: 1, maxLength: 30, size: 'max' }), async (chosen) => {
          services.reset();
          expect(await inspector.text(chosen.join(''))).toMatchObject({ status: 'done' });
          expect(services.calls.filter(({ outcome }) => outcome !== 'ok')).toEqual([]);
          expect(services.billed().characters).toBeLessThanOrEqual(budgetCharacters);
        }),
        { seed: 1, numRuns: 15 },
      ),
    );
  }
});

test('with no budget the built-in result stands, and a note says so', async () => {
  const { toxic, notes } = await withBudget(0, ABUSE);
  expect(toxic.labels).toEqual(['INSULT']);
  expect(notes[0]).toContain('budget');
});

test('blank text costs nothing', async () => {
  expect(await aws.text(' \n\n')).toMatchObject({ status: 'done', charactersSent: 0 });
  expect(services.calls).toEqual([]);
});

test.each([
  ['es', ['BatchDetectSentiment', 'DetectPiiEntities'], 1],
  ['de', ['BatchDetectSentiment'], 2],
  ['pl', [], 3],
])(
  'in the language %s only %j are called, and built-in results fill in',
  async (language, operations, fallbacks) => {
    services.answers.language = () => language;
    const result = await aws.text(`${ABUSE} jo@example.com`);
    expect(result).toMatchObject({ toxic: { labels: ['INSULT'] }, pii: { count: 1 } });
    expect(
      services.calls
        .slice(1)
        .map(({ operation }) => operation)
        .sort(),
    ).toEqual(operations);
    expect(result.notes).toEqual([
      ...Array(fallbacks).fill(expect.stringContaining(`language "${language}"`)),
      NO_MODEL,
    ]);
    expect(recorded('ComprehendFallbacks')).toBe(fallbacks);
  },
);

test.each([
  ['NotAuthorizedException', 'DetectToxicContent', 1],
  ['AccessDeniedException', 'DetectToxicContent', 1],
  ['SubscriptionRequiredException', undefined, 3],
])('after %s the built-in result stands', async (exception, operation, fallbacks) => {
  services.refuse(exception, { operation });
  const result = await aws.text(ABUSE);
  expect(result.toxic.labels).toEqual(['INSULT']);
  expect(result.notes).toEqual([
    ...Array(fallbacks).fill(expect.stringContaining('region or account')),
    NO_MODEL,
  ]);
  expect(recorded('ComprehendFallbacks')).toBe(fallbacks);
});

test.each(['InternalServerException', 'InvalidRequestException'])(
  'a lasting %s fails the analysis',
  async (exception) => {
    services.refuse(exception, { operation: 'DetectToxicContent' });
    const result = await aws.text(prose(100));
    expect(result).toMatchObject({ status: 'failed', reason: 'engine_unavailable', engine: 'comprehend' });
    expect(transientCauses(result)).toEqual(['outage']);
  },
);

describe('a call that throws', () => {
  const unresolved = (code) => Object.assign(new Error(), { code, syscall: 'getaddrinfo' });
  const send = () => jest.spyOn(ComprehendClient.prototype, 'send');
  const cached = ({ stored }) =>
    remember(
      newCacheEntry({}, 0),
      { outline: {}, traitGaps: [], fresh: { text: stored }, keys: { text: 'key' } },
      0,
    ).text;
  afterEach(() => send().mockRestore());

  test.each(['ENOTFOUND', 'EBUSY'])('%s gives the built-in result, which is not cached', async (code) => {
    send().mockRejectedValue(unresolved(code));
    const result = await aws.text(ABUSE);
    expect(result).toMatchObject({ status: 'done', toxic: { labels: ['INSULT'] } });
    expect(cached(result)).toBeUndefined();
  });

  test('a result without such a call is cached', async () => {
    expect(cached(await aws.text(ABUSE))).toMatchObject({ value: { status: 'done' } });
  });

  test.each([
    ['a resolver that does not answer', unresolved('EAI_AGAIN')],
    [
      'a denial by IAM',
      Object.assign(new Error('User: arn:x is not authorized to perform: comprehend:DetectToxicContent'), {
        name: 'AccessDeniedException',
      }),
    ],
  ])('%s fails the analysis', async (_, error) => {
    send().mockRejectedValue(error);
    expect(await aws.text(ABUSE)).toMatchObject({ status: 'failed', reason: 'engine_unavailable' });
  });
});

test('brief throttling is retried, and lasting throttling is reported as such', async () => {
  services.throttle({ times: 2 });
  expect(await aws.text(ABUSE)).toMatchObject({ status: 'done' });
  services.throttle({ operation: 'DetectPiiEntities' });
  const result = await aws.text(ABUSE);
  expect([result.reason, transientCauses(result)]).toEqual(['engine_unavailable', ['throttling']]);
});

test('only the documents of an ErrorList are sent again', async () => {
  services.failInBatch(1);
  const { sentiment } = await withBudget(40_000, prose(9000));
  expect(services.callsTo('BatchDetectSentiment').map(({ input }) => input.TextList.length)).toEqual([2, 1]);
  expect(sentiment.scores.neutral).toBe(0.84);
});

test.each([
  ['a call that fails', () => services.fail({ operation: 'DetectPiiEntities' })],
  ['a lasting ErrorList', () => services.failInBatch()],
])('after %s, a retry pays for nothing twice', async (_name, breakIt) => {
  const [text, paid] = [prose(2000) + ABUSE, memoryPaidAnswers()];
  const expected = await aws.text(text);
  const price = services.billed();
  services.reset();
  breakIt();
  expect(await aws.text(text, { paid })).toMatchObject({ status: 'failed', reason: 'engine_unavailable' });
  services.recover();
  expect(await aws.text(text, { paid })).toEqual(expected);
  expect(services.billed()).toEqual(price);
});

test('nothing more is bought once an answer cannot be stored', async () => {
  const paid = { read: async () => undefined, write: () => Promise.reject(new Error('The table is away')) };
  expect(await aws.text(ABUSE, { paid })).toMatchObject({ status: 'failed', reason: 'engine_unavailable' });
  expect(services.calls).toHaveLength(1);
});
