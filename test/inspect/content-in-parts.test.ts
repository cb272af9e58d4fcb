import { gzipSync } from 'node:zlib';
import sharp from 'sharp';
import { MB } from '../../core/contract/limits';
import { TooHeavy } from '../../inspect';
import { LIGHT_FILE } from '../../inspect/limits';
import { startContentServices } from '../../tools/aws-stub/content-services';
import { numbered, zip } from '../support/archives';
import { eml, pdfWith } from '../support/carriers';
import { ABUSE, canvas, docx, paragraph, prose } from '../support/content-samples';
import { startInspector, transientCauses, withInspector } from '../support/inspector';
import { MARKER_NAME, marker } from '../support/signatures';

const CARD = '4111 1111 1111 1111';

let services;
let aws;
const builtin = startInspector();
beforeAll(async () => {
  services = await startContentServices();
  Object.assign(process.env, services.env);
  aws = startInspector({
    image: { engine: 'aws', budgetImages: 3 },
    text: { engine: 'aws', budgetCharacters: 3000 },
  });
});
beforeEach(() => services.reset());
afterAll(() => Promise.all([builtin.stop(), aws.stop(), services.stop()]));

const shades = async (count, side = 100) =>
  Object.fromEntries(
    await Promise.all(
      Array.from({ length: count }, async (_, n) => [
        `${n}.png`,
        await canvas(side, side, { r: 30 * n, g: 90, b: 90 })
          .png()
          .toBuffer(),
      ]),
    ),
  );

describe('text', () => {
  test("an entity in a part has its path, and offsets into that part's text", async () => {
    const { pii, findings } = await builtin.text(
      eml({ 'a.zip': zip({ 'b.docx': docx(paragraph(`Card: ${CARD}`)) }) }),
    );
    const path = ['a.zip', 'b.docx'];
    expect(pii).toEqual({
      count: 1,
      entities: [{ type: 'CREDIT_DEBIT_NUMBER', score: 0.95, beginOffset: 6, endOffset: 25, path }],
    });
    expect(findings).toEqual([{ kind: 'pii', name: 'CREDIT_DEBIT_NUMBER', path, count: 1 }]);
  });

  test('2,000 e-mail addresses do not hide one card', async () => {
    const { pii, piiCounts } = await builtin.text(`${'jo@example.com\n'.repeat(2000)}${CARD}`);
    expect(pii.entities.map(({ type }) => type)).toEqual([...Array(99).fill('EMAIL'), 'CREDIT_DEBIT_NUMBER']);
    expect(piiCounts).toEqual({ EMAIL: 2000, CREDIT_DEBIT_NUMBER: 1 });
  });

  test('the evidence needed for abuse grows with the text of the whole tree', async () => {
    const rude = { 'note.txt': 'It was a stupid mistake.' };
    expect((await builtin.text(zip(rude))).toxic.labels).not.toEqual([]);
    expect((await builtin.text(zip({ ...rude, report: prose(50_000) }))).toxic.labels).toEqual([]);
    expect(await builtin.findings(zip({ report: prose(50_000), letter: ABUSE }))).toEqual([
      'INSULT in letter',
    ]);
  });

  test('a repeated part is read once, and found in each place', async () => {
    const { charactersRead, findings } = await builtin.text(zip({ a: CARD, b: CARD }));
    expect([charactersRead, findings.map(({ path }) => path)]).toEqual([CARD.length, [['a'], ['b']]]);
  });

  test("Comprehend's budget is for the whole tree, and its findings keep their paths", async () => {
    const reports = Object.fromEntries(
      Array.from({ length: 30 }, (_, n) => [n, `Report ${n}. ${prose(900)}`]),
    );
    const { findings } = await aws.text(zip({ ...reports, letter: ABUSE }));
    expect(findings).toContainEqual({ kind: 'toxic', name: 'INSULT', path: ['letter'], count: 1 });
    expect(services.billed().characters).toBeLessThanOrEqual(3000);
  });

  test("Comprehend's outage is a gap in a part, where the built-in result stands for now", async () => {
    services.refuse('InternalServerException');
    const result = await aws.text(zip({ a: CARD }));
    expect(result).toMatchObject({
      status: 'done',
      piiCounts: { CREDIT_DEBIT_NUMBER: 1 },
      gaps: [{ reason: 'engine_unavailable', path: ['a'] }],
    });
    expect(transientCauses(result)).toEqual(['outage']);
  });
});

describe('pictures', () => {
  test('a flagged picture in a document is named', async () => {
    services.answers.moderation = async (image) =>
      (await sharp(image).stats()).channels[0].mean > 15 ? { 'Explicit Nudity': 97 } : {};
    const { '0.png': plain, '1.png': flagged } = await shades(2);
    expect(
      await aws.image(docx('', { 'word/media/a.png': plain, 'word/media/b.png': flagged })),
    ).toMatchObject({
      categories: ['explicit_nudity'],
      findings: [{ kind: 'nsfw', name: 'explicit_nudity', path: ['word/media/b.png'], count: 1 }],
      framesAnalysed: 2,
    });
  });

  test('icons and repeats cost nothing', async () => {
    const { '0.png': picture } = await shades(1);
    expect(await aws.image(zip(await shades(3, 31)))).toEqual({
      status: 'skipped',
      reason: 'not_applicable',
      gaps: [],
    });
    expect(await aws.image(zip({ a: picture, b: picture, c: zip({ d: picture }) }))).toMatchObject({
      status: 'done',
    });
    expect(services.billed().images).toBe(1);
  });

  test('Rekognition gets no more than its budget: those that the built-in model ranks highest', async () => {
    const pictures = await shades(7);
    const scored = [];
    for (const [n, picture] of Object.values(pictures).entries()) {
      const jpeg = await sharp(picture).jpeg({ quality: 85 }).toBuffer();
      scored.push({ n, score: (await builtin.image(jpeg)).confidence });
    }
    const sent = [];
    services.answers.moderation = async (image) => {
      sent.push(Math.round((await sharp(image).stats()).channels[0].mean / 30));
      return {};
    };
    const result = await aws.image(zip(pictures));
    expect(result).toMatchObject({ status: 'done', framesAnalysed: 7 });
    const ranked = scored.sort((a, b) => b.score - a.score).map(({ n }) => n);
    expect(sent.sort()).toEqual(ranked.slice(0, 3).sort());
    const unseen = (n) => ({ reason: 'budget', path: [`${n}.png`], affects: ['nsfw:graphic_violence'] });
    expect(result.stored.gaps).toEqual(ranked.slice(3).sort().map(unseen));
  });

  test('pictures that look the same count once for that budget, and one with an inset does not', async () => {
    const { '1.png': picture } = await shades(2, 400);
    const copies = await Promise.all(
      [400, 300, 200, 100].map((side) => sharp(picture).resize(side).jpeg().toBuffer()),
    );
    const input = await canvas(30, 30, { r: 250, g: 0, b: 0 }).png().toBuffer();
    const inset = await sharp(picture).composite([{ input }]).png().toBuffer();
    expect(await aws.image(zip({ ...copies, picture, inset }))).toMatchObject({
      framesAnalysed: 6,
      gaps: [],
    });
    expect(services.billed().images).toBe(2);
  });

  test('a part that cannot be looked at is a gap, and no failure', async () => {
    const { '0.png': sound } = await shades(1);
    const video = Buffer.concat([Buffer.from('\0\0\0\x18ftypmp42\0\0\0\0mp42isom'), Buffer.alloc(99)]);
    expect(await builtin.image(zip({ sound, video, cut: sound.subarray(0, 90) }))).toMatchObject({
      status: 'done',
      gaps: [
        { reason: 'unsupported_format', path: ['video'] },
        { reason: 'unreadable', path: ['cut'] },
      ],
    });
  });

  test("Rekognition's throttling is a gap in a part, which another try may close", async () => {
    services.throttle();
    const result = await aws.image(zip(await shades(1)));
    expect(result).toEqual({
      status: 'skipped',
      reason: 'engine_unavailable',
      gaps: [{ reason: 'engine_unavailable', path: ['0.png'] }],
    });
    expect(transientCauses(result)).toEqual(['throttling']);
  });
});

test('when the time for content runs out that is a gap, and the malware scan goes on', () =>
  withInspector({ contentSeconds: 0 }, async (hurried) => {
    const unread = (path) => ({
      status: 'skipped',
      reason: 'budget',
      gaps: [{ reason: 'budget', path }],
    });
    const { virus, text } = await hurried.inspect(zip({ a: marker() }));
    expect([virus.signatures, virus.gaps, text]).toEqual([[MARKER_NAME], [], unread(['a'])]);
    expect(transientCauses(text)).toEqual(['interruption']);
    expect(await hurried.image(await canvas().png().toBuffer())).toEqual(unread([]));
  }));

describe('with an allowance', () => {
  const light = startInspector({
    allowance: { ...LIGHT_FILE, bytes: MB, members: 10 },
    image: { engine: 'aws' },
  });
  afterEach(() => jest.restoreAllMocks());
  afterAll(() => light.stop());

  test('a document gets the report that it gets without one', async () => {
    const document = docx(paragraph(CARD));
    const wanted = { text: true };
    expect(await light.inspect(document, { wanted })).toEqual(await builtin.inspect(document, { wanted }));
  });

  test.each([
    ['a zip', () => zip(numbered(11, String))],
    ["a PDF's attachments", () => pdfWith(numbered(11, String))],
    ['a document', () => docx(paragraph('a'.repeat(MB)))],
    ['a stream, which lists no size', () => gzipSync(Buffer.alloc(MB + 1))],
  ])('too much in %s gives no report at all', async (_, make) => {
    await expect(light.analyse(make())).rejects.toThrow(TooHeavy);
  });

  test('nor does content that outlasts the time', async () => {
    const later = Date.now() + 3_600_000;
    const paid = {
      read: async () => void jest.spyOn(Date, 'now').mockReturnValue(later),
      write: async () => {},
    };
    await expect(light.image(zip(await shades(2)), { paid })).rejects.toThrow(
      'text and pictures take too long',
    );
  });

  test('nor unpacking that does', () =>
    withInspector({ allowance: { ...LIGHT_FILE, seconds: 0 } }, (hurried) =>
      expect(hurried.analyse(zip({ a: 'b' }))).rejects.toThrow('too long to unpack'),
    ));
});
