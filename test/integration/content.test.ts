import { startContentServices } from '../../tools/aws-stub/content-services';
import { ABUSE, bmp, canvas, docx, paragraph, prose, svg } from '../support/content-samples';
import { startService } from '../support/service';
import { marker, writeMarkerSignature } from '../support/signatures';
import { waitFor } from '../support/wait-for';

const signatures = (folder) => writeMarkerSignature(folder);

describe('with the built-in engines', () => {
  let service;
  beforeAll(async () => {
    // No harmless picture reaches the default threshold.
    service = await startService({ signatures, props: { imageThreshold: 0.0001 } });
  });
  afterAll(() => service.stop());

  test.each([
    ['nsfw', bmp()],
    ['toxic', docx(paragraph(ABUSE))],
    ['mixed', svg(`<text>${ABUSE}</text>`)],
    ['mixed', `${ABUSE} ${marker()}`],
  ])('a file is %s', async (verdict, file) => {
    expect(await service.api.scan(file)).toMatchObject({ status: 'complete', verdict });
  });

  test('PII and sentiment are reported and change no verdict', async () => {
    expect(await service.api.scan('Terrible news for jo@example.com')).toMatchObject({
      verdict: 'clean',
      text: {
        clean: true,
        pii: { count: 1, entities: [{ type: 'EMAIL', beginOffset: 18, endOffset: 32 }] },
        sentiment: { dominant: 'NEGATIVE' },
      },
      details: { media_type: 'text/plain', analyses: { text: { engine: 'builtin', characters_read: 32 } } },
    });
  });

  test('a damaged picture is not clean, unless only malware was asked about', async () => {
    const damaged = bmp().subarray(0, 500);
    expect(await service.api.scan(damaged)).toMatchObject({
      verdict: 'failed',
      details: { reason: 'unreadable' },
    });
    expect(await service.api.scan(damaged, { scan_types: ['virus'] })).toMatchObject({ verdict: 'clean' });
  });
});

describe('with Rekognition and Comprehend', () => {
  let aws;
  let service;
  beforeAll(async () => {
    aws = await startContentServices();
    const props = { imageEngine: 'aws', textEngine: 'aws' };
    service = await startService({ signatures, props, environment: () => aws.env });
  });
  beforeEach(() => aws.reset());
  afterAll(() => Promise.all([service.stop(), aws.stop()]));

  const paidOperations = () =>
    aws.calls.flatMap((call) => (call.billedUnits > 0 ? [call.operation] : [])).sort();

  test('their findings become verdicts', async () => {
    aws.answers.moderation = () => ({ 'Blood & Gore': 92 });
    expect(await service.api.scan(svg(`<text>${ABUSE}</text>`))).toMatchObject({
      verdict: 'mixed',
      nsfw: { clean: false, categories: ['graphic_violence'], confidence: 0.92 },
      text: { clean: false, toxic: { labels: ['INSULT'], maxScore: 0.93 } },
    });
  });

  test('a lasting failure is a 502 and never clean, and no attempt pays for an answer twice', async () => {
    const text = prose(500);
    aws.fail({ operation: 'DetectPiiEntities' });
    const refused = await service.api.postFile(text);
    expect(refused).toMatchObject({ status: 502, body: { error: 'Scan engine unavailable' } });
    expect(await service.api.result(refused.headers.get('x-scan-id'))).toMatchObject({
      verdict: 'failed',
      details: { reason: 'engine_unavailable' },
    });

    aws.recover();
    expect(await service.api.scan(text)).toMatchObject({ verdict: 'clean' });
    expect(paidOperations()).toEqual([
      'BatchDetectSentiment',
      'DetectDominantLanguage',
      'DetectPiiEntities',
      'DetectToxicContent',
    ]);
  });

  test('throttling that outlasts the quick retries only delays a scan', async () => {
    aws.throttle({ times: 4 });
    expect(await service.api.scan(await canvas(100, 100).png().toBuffer())).toMatchObject({
      verdict: 'clean',
    });
    expect(aws.billed().images).toBe(1);
  });

  test('new definitions repeat the malware scan and no paid call', async () => {
    const file = svg(`<text>Hello ${marker('Test.Later').toString().slice(2, -2)}</text>`);
    const first = await service.api.scan(file);
    expect(first.verdict).toBe('clean');
    const callCount = aws.calls.length;

    writeMarkerSignature(service.definitionsDir, 'Test.Later', marker('Test.Later').subarray(2, -2));
    await waitFor(async () => (await service.api.get(first.scan_id)).body.verdict === 'infected');
    expect(await service.api.scan(file)).toMatchObject({ verdict: 'infected', text: first.text });
    expect(aws.calls).toHaveLength(callCount);
  });
});
