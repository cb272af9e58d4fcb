import { join } from 'node:path';
import fc from 'fast-check';
import sharp from 'sharp';
import { chosenFrames } from '../../../../inspect/engines/images/frames';
import { openWithSharp } from '../../../../inspect/formats/pictures/sharp-picture';
import { startContentServices } from '../../../../tools/aws-stub/content-services';
import { animation, BLUE, bmp, canvas, heic, svg } from '../../../support/content-samples';
import {
  memoryPaidAnswers,
  startInspector,
  transientCauses,
  withInspector,
} from '../../../support/inspector';
import { randomBytes } from '../../../support/random-bytes';

let services;
let aws;
const builtin = startInspector();

beforeAll(async () => {
  services = await startContentServices();
  Object.assign(process.env, services.env);
  aws = startInspector({ image: { engine: 'aws' } });
});
beforeEach(() => services.reset());
afterAll(() => Promise.all([builtin.stop(), aws.stop(), services.stop()]));

const noise = () => sharp(randomBytes(99 * 99 * 3), { raw: { width: 99, height: 99, channels: 3 } });
const sent = () => services.calls.map(({ input }) => sharp(Buffer.from(input.Image.Bytes, 'base64')));
const colourOf = async (picture) => (await picture.stats()).channels.map(({ mean }) => mean);
const distance = (colour, { r, g, b }) => Math.hypot(colour[0] - r, colour[1] - g, colour[2] - b);

test.each([
  ['JPEG', () => canvas().jpeg().toBuffer()],
  ['CMYK JPEG', () => canvas().toColourspace('cmyk').jpeg().toBuffer()],
  ['16-bit PNG', () => canvas().toColourspace('rgb16').png().toBuffer()],
  ['WebP', () => canvas().webp().toBuffer()],
  ['GIF', () => canvas().gif().toBuffer()],
  ['AVIF', () => canvas().avif({ effort: 0 }).toBuffer()],
  ['TIFF', () => canvas().tiff().toBuffer()],
  ['HEIC', heic],
  ['BMP', bmp],
  ['top-down BMP with an unused fourth channel', () => bmp(100, -100, 4)],
  ['SVG', svg],
  ['SVG of 11,000 px', () => svg('', 11_000)],
  ['SVG of a billion px', () => svg('', 1e9)],
  ['SVG of no size', () => svg('', 0)],
  ['JPEG without its end marker', async () => (await canvas().jpeg().toBuffer()).subarray(0, -2)],
  ['SVG in UTF-16', () => Buffer.from(`\ufeff<?xml version="1.0" encoding="UTF-16"?>${svg()}`, 'utf16le')],
  ['SVG after a long comment', () => `<!--${' licence'.repeat(1000)} -->${svg()}`],
  ['10,800 × 5,400 px', () => canvas(10_800, 5400).jpeg().toBuffer()],
  ['16 × 16 px', () => canvas(16, 16).png().toBuffer()],
  ['1 × 20,000 px', () => canvas(1, 20_000).png().toBuffer()],
])('%s reaches both engines with its colour', async (_name, make) => {
  const picture = await make();
  const clean = { status: 'done', categories: [], framesAnalysed: 1, framesTotal: 1 };
  expect(await builtin.image(picture)).toMatchObject({ ...clean, engine: 'builtin' });
  expect(await aws.image(picture)).toMatchObject({ ...clean, engine: 'rekognition' });
  expect(distance(await colourOf(sent()[0]), BLUE)).toBeLessThan(20);
});

test('an 8 MB JPEG of noise is shrunk to what Rekognition takes', async () => {
  const raw = { width: 2800, height: 2800, channels: 3 } as const;
  const picture = await sharp(randomBytes(2800 * 2800 * 3), { raw })
    .jpeg({ quality: 96 })
    .toBuffer();
  expect(picture.length).toBeGreaterThan(8e6);
  expect(await aws.image(picture)).toMatchObject({ status: 'done' });
});

test('a grey picture is analysed', async () => {
  const picture = await canvas().toColourspace('b-w').png().toBuffer();
  expect(await builtin.image(picture)).toMatchObject({ status: 'done' });
});

test('a photo is turned upright', async () => {
  await aws.image(await canvas(300, 100).withMetadata({ orientation: 6 }).jpeg().toBuffer());
  expect(await sent()[0].metadata()).toMatchObject({ width: 100, height: 300 });
});

test('what is transparent becomes grey', async () => {
  await aws.image(await canvas().ensureAlpha(0).png().toBuffer());
  expect(distance(await colourOf(sent()[0]), { r: 128, g: 128, b: 128 })).toBeLessThan(3);
});

const greys = (...frames: [grey: number, delay: number][]) =>
  Promise.all(frames.map(([grey]) => canvas(120, 90, { r: grey, g: grey, b: grey }).png().toBuffer())).then(
    (pictures) =>
      sharp(pictures, { join: { animated: true } })
        .gif({ delay: frames.map(([, delay]) => delay), keepDuplicateFrames: true })
        .toBuffer(),
  );

test.each(['gif', 'webp', 'apng'])(
  'each frame of a %s that differs visibly is looked at, and the worst decides',
  async (format) => {
    services.answers.moderation = async (image) =>
      (await colourOf(sharp(image)))[0] > 65 ? { 'Explicit Nudity': 97 } : {};
    const result = await aws.image(await animation(format, 10));
    expect(result).toMatchObject({ categories: ['explicit_nudity'], framesTotal: 10, gaps: [] });
    // The frames are ten shades apart, so no frame is more than two from one that was sent.
    expect(result.framesAnalysed).toBeLessThan(6);
    const shades = await Promise.all(sent().map(async (frame) => (await colourOf(frame))[0]));
    for (let shade = 0; shade < 100; shade += 10)
      expect(shades.some((each) => Math.abs(each - shade) <= 23)).toBe(true);
  },
);

test('one frame that differs among many is looked at', async () => {
  const flash = await greys(...Array(30).fill([0, 100]), [200, 20], ...Array(30).fill([0, 100]));
  expect(await builtin.image(flash)).toMatchObject({ framesAnalysed: 2, framesTotal: 61, gaps: [] });
});

test('past the budget, the frames that are shown longest are looked at', async () => {
  const picture = await openWithSharp(await greys([0, 20], [80, 900], [160, 50], [240, 30], [0, 40]));
  expect(await chosenFrames(picture, 2)).toEqual({ indexes: [0, 1], isAll: false });
  expect(await chosenFrames(picture, 4)).toEqual({ indexes: [0, 1, 2, 3], isAll: true });
});

test('a small file of more pages than its budget has a gap', async () => {
  expect(await builtin.image(await animation('tiff', 130))).toMatchObject({
    framesAnalysed: 120,
    gaps: [{ reason: 'budget', path: [] }],
  });
});

test('every page of a TIFF is looked at', async () => {
  expect(await builtin.image(await animation('tiff', 7))).toMatchObject({
    framesAnalysed: 7,
    framesTotal: 7,
    gaps: [],
  });
});

test('a sprite sheet, which draws nothing, is analysed', async () => {
  const sprites =
    '<svg xmlns="http://www.w3.org/2000/svg"><symbol id="a"><path d="M1 1h8v8z"/></symbol></svg>';
  expect(await builtin.image(sprites)).toMatchObject({ status: 'done', gaps: [] });
});

test('a TIFF with old-style JPEG compression is a gap, and no failure', async () => {
  const tiff = await canvas().tiff({ compression: 'jpeg' }).toBuffer();
  // The entry of the tag Compression: one short, which is 7.
  tiff[tiff.lastIndexOf(Buffer.from('03010300010000000700', 'hex')) + 8] = 6;
  const gaps = [{ reason: 'unsupported_format', path: [] }];
  expect(await builtin.image(tiff)).toEqual({ status: 'skipped', reason: 'unsupported_format', gaps });
});

test('an SVG loads nothing from outside itself', async () => {
  const red = join(aws.root, 'red.png');
  await canvas(100, 100, 'red').toFile(red);
  const image = (href) => `<image width="100" height="100" href="${href}"/>`;
  await aws.image(svg([red, `file://${red}`, 'red.png', `${services.url}/red.png`].map(image).join('')));
  expect(services.calls).toHaveLength(1);
  expect(distance(await colourOf(sent()[0]), BLUE)).toBeLessThan(5);

  await aws.image(svg(image(`data:image/png;base64,${(await sharp(red).toBuffer()).toString('base64')}`)));
  expect(distance(await colourOf(sent()[1]), { r: 255, g: 0, b: 0 })).toBeLessThan(5);
});

test.each([
  ['PNG', () => canvas(12_001, 10_000).toColourspace('b-w').png().toBuffer()],
  ['BMP', () => bmp(12_001, 10_000)],
])('a %s of over 120 megapixels is refused', async (_name, make) => {
  const notes = [expect.stringContaining('120 megapixels')];
  expect(await builtin.image(await make())).toMatchObject({
    status: 'failed',
    reason: 'limit_exceeded',
    notes,
  });
});

test.each([
  ['PNG', async () => (await canvas().png().toBuffer()).subarray(0, 90)],
  ['JPEG', async () => (await noise().jpeg().toBuffer()).subarray(0, -500)],
  ['HEIC', () => heic().subarray(0, 200)],
  ['BMP', () => bmp().subarray(0, 500)],
  ['SVG', () => svg().slice(0, -3)],
])('a truncated %s is unreadable', async (_name, make) => {
  expect(await builtin.image(await make())).toMatchObject({ status: 'failed', reason: 'unreadable' });
});

test.each([
  ['animated PNG', () => animation('apng', 3)],
  ['HEIC', heic],
  ['BMP', () => bmp(8, 8)],
])('a damaged %s is analysed or blamed, and never fails the engine', async (_name, make) => {
  const intact = await make();
  const damage = fc.array(fc.tuple(fc.integer({ min: 16, max: intact.length - 1 }), fc.nat(255)), {
    minLength: 1,
  });
  await fc.assert(
    fc.asyncProperty(damage, async (changes) => {
      const damaged = Buffer.from(intact);
      for (const [at, byte] of changes) damaged[at] = byte;
      const { status, reason } = await aws.image(damaged);
      expect(['done', 'unreadable', 'limit_exceeded', 'unsupported_format']).toContain(reason ?? status);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('the built-in engine flags at its threshold, and says that it cannot see violence', async () => {
  const picture = await canvas().png().toBuffer();
  const { confidence, notes } = await builtin.image(picture);
  expect(notes).toEqual([expect.stringContaining('violence')]);
  const strict = await withInspector({ image: { threshold: confidence } }, (other) => other.image(picture));
  expect(strict.categories).toHaveLength(1);
});

describe('Rekognition', () => {
  const picture = bmp();

  test.each([
    [{ Alcohol: 99 }, [], 0],
    [{ Weapons: 99 }, [], 0],
    [{ 'Explicit Nudity': 31.23456 }, [], 0.3123],
    [{ 'Explicit Nudity': 95, 'Blood & Gore': 90 }, ['explicit_nudity', 'graphic_violence'], 0.95],
    [{ 'Female Swimwear or Underwear': 88 }, ['suggestive'], 0.88],
    [{ 'Kissing on the Lips': 80 }, ['suggestive'], 0.8],
  ])('%j gives %j', async (labels, categories, confidence) => {
    services.answers.moderation = () => labels;
    expect(await aws.image(picture)).toMatchObject({ status: 'done', categories, confidence });
  });

  test('only the chosen categories flag, and every one counts for the confidence', async () => {
    services.answers.moderation = () => ({ 'Kissing on the Lips': 99, 'Explicit Nudity': 40 });
    const image = { engine: 'aws', threshold: 0.3, flaggedCategories: ['explicit_nudity'] };
    const result = await withInspector({ image }, (other) => other.image(picture));
    expect(result).toMatchObject({ categories: ['explicit_nudity'], confidence: 0.99 });
  });

  test('brief throttling is retried, and lasting throttling is reported as such', async () => {
    services.throttle({ times: 2 });
    expect(await aws.image(picture)).toMatchObject({ status: 'done' });
    services.throttle();
    const result = await aws.image(picture);
    expect([result.status, result.reason, transientCauses(result)]).toEqual([
      'failed',
      'engine_unavailable',
      ['throttling'],
    ]);
  });

  test.each([
    ['InternalServerError', 'engine_unavailable'],
    ['AccessDeniedException', 'engine_unavailable'],
    ['InvalidImageFormatException', 'unreadable'],
  ])('%s fails the analysis as %s', async (exception, reason) => {
    services.refuse(exception);
    expect(await aws.image(picture)).toEqual({
      status: 'failed',
      reason,
      engine: 'rekognition',
      gaps: [{ reason, path: [] }],
      notes: [expect.stringContaining(exception)],
    });
  });

  test('a call that hangs ends with the deadline', async () => {
    const deadline = new AbortController();
    services.answers.moderation = () => new Promise(() => deadline.abort());
    const { stored } = await aws.image(picture, { deadline: deadline.signal });
    expect(stored.gaps).toEqual([
      { reason: 'budget', path: [], affects: ['nsfw'], transient: 'interruption' },
    ]);
  });

  test('a retry pays only for the frame that failed', async () => {
    const frames = await Promise.all(
      [0, 80, 160, 240].map((r) => canvas(64, 64, { r, g: 0, b: 0 }).png().toBuffer()),
    );
    const [gif, paid] = [
      await sharp(frames, { join: { animated: true } })
        .gif()
        .toBuffer(),
      memoryPaidAnswers(),
    ];
    services.refuse('AccessDeniedException', { times: 1 });
    expect(await aws.image(gif, { paid })).toMatchObject({ status: 'failed' });
    expect(await aws.image(gif, { paid })).toMatchObject({ status: 'done' });
    expect(services.billed().images).toBe(4);
  });
});
