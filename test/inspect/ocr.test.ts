import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { legibleLines, withoutKnown } from '../../inspect/engines/ocr/transcript';
import { scannedPage, typed, writePdf } from '../../tools/evaluate/pdf-writer';
import { asScanned, drawPage, inColours, printed, texture } from '../../tools/evaluate/printed-pictures';
import { seededRandom } from '../../tools/train/regression';
import { zip } from '../support/archives';
import { eml } from '../support/carriers';
import { ABUSE, canvas, docx, paragraph } from '../support/content-samples';
import { summary } from '../support/findings';
import { sandboxPids, startInspector, withInspector } from '../support/inspector';

const LINES = [
  'Please charge my card for this order:',
  '4111 1111 1111 1111',
  'and write to user@example.org',
];
const FOUND = ['1 CREDIT_DEBIT_NUMBER', '1 EMAIL'];

const inspector = startInspector();
afterAll(() => inspector.stop());

const read = async (file, reader = inspector) => summary(await reader.text(file));
const withPages = (pages, use) => withInspector({ text: { ocr: { pages, languages: ['eng'] } } }, use);
const note = (number) => printed([`Write to user${number}@example.org`, 'about the order']);

const photo = (grain) => texture(grain, seededRandom(1));

let picture;
beforeAll(async () => {
  picture = await printed(LINES);
});

test('many pictures are judged in a second sandbox beside OCR, which ends with the file', async () => {
  const members = {};
  for (let number = 0; number < 16; number++) members[`${number}.png`] = await note(number);
  let most = 0;
  const watch = setInterval(() => {
    most = Math.max(most, sandboxPids().length);
  }, 20);
  const { nsfw, text } = await inspector.analyse(zip(members)).finally(() => clearInterval(watch));
  expect(nsfw).toMatchObject({ status: 'done', framesAnalysed: 16, gaps: [] });
  expect([text.findings.length, text.gaps]).toEqual([16, []]);
  expect([most, sandboxPids().length]).toEqual([2, 1]);
});

test('a page that is read in halves has each line once', async () => {
  const lines = Array.from({ length: 30 }, (_, number) => `Please write to user${number}@example.org today`);
  expect(await read(await printed(lines))).toEqual(['30 EMAIL']);
});

describe('words are read', () => {
  test.each(['png', 'jpeg', 'webp', 'gif', 'tiff', 'avif'])('in a %s', async (format) => {
    expect(await read(await sharp(picture).toFormat(format).toBuffer())).toEqual(FOUND);
  });

  test.each([90, 180, 270, 3, -8, 94])('in a scan that is turned by %d degrees', async (degrees) => {
    expect(await read(await asScanned(await printed(LINES, { dpi: 200 }), degrees, seededRandom(1)))).toEqual(
      FOUND,
    );
  });

  test.each([0, 180])(
    'in digits alone, which do not show that they are turned by %d degrees',
    async (degrees) => {
      const digits = sharp(await printed(['6011 0009 9013 9424'])).rotate(degrees);
      expect(await read(await digits.toBuffer())).toEqual(['1 CREDIT_DEBIT_NUMBER']);
    },
  );

  test.each([
    ['grey on black', [200, 200, 200], [25, 25, 25]],
    ['white on blue', [255, 255, 255], [40, 110, 220]],
    ['grey on grey', [110, 110, 110], [190, 190, 190]],
  ])('in %s', async (_colours, ink, paper) => {
    expect(await read(await inColours(picture, ink, paper))).toEqual(FOUND);
  });

  test('in a screenshot with small print, and a light headline on a dark bar', async () => {
    const bar = `0.2 g 0 120 700 130 re f 1 g ${typed(['5555 5555 5555 4444'], { points: 56, y: 160 })} 0 g`;
    const content = `${bar} ${typed(['Write to user@example.org about the order'], { y: 60, points: 13 })}`;
    expect(await read(await drawPage({ content, size: { width: 700, height: 250 } }, 72))).toEqual(FOUND);
  });

  test('on a card that lies on a rough table', async () => {
    const table = sharp(await photo(4)).composite([{ input: picture }]);
    expect(await read(await table.jpeg().toBuffer())).toEqual(FOUND);
  });

  test.each([
    ['grey', 128],
    ['white', 255],
    ['black', 0],
  ])('in %s print on a transparent ground', async (_ink, tone) => {
    const { width, height } = await sharp(picture).metadata();
    const ink = await sharp(picture).negate().toColourspace('b-w').toBuffer();
    const clear = canvas(width, height, { r: tone, g: tone, b: tone }).joinChannel(ink);
    expect(await read(await clear.png().toBuffer())).toEqual(FOUND);
  });

  test('in red on a green of the same brightness', async () => {
    expect(await read(await inColours(picture, [255, 40, 40], [0, 115, 40]))).toEqual(FOUND);
  });

  test('in keys, which Tesseract doubts', async () => {
    const lines = [
      `AWS_ACCESS_KEY_ID=AKIA${'QX7RT4NB2WZK6HMD'}`,
      `TOKEN=ghp${'_'}k3Hq8ZtR5wNb2XyC7dFm4GsV9pLe6TuA3nKw`,
    ];
    expect(await inspector.findings(await printed(lines), { wanted: { text: true } })).toEqual(
      expect.arrayContaining(['AWS_ACCESS_KEY', 'GITHUB_TOKEN']),
    );
  });

  test('in one frame of many, and a caption that stays takes one page', async () => {
    const { width, height } = await sharp(picture).metadata();
    const moving = (step) =>
      sharp(picture)
        .extend({ bottom: 40, background: { r: 40 * step, g: 0, b: 0 } })
        .png()
        .toBuffer();
    const blank = await canvas(width, height + 40)
      .png()
      .toBuffer();
    const gif = (frames) =>
      sharp(frames, { join: { animated: true } })
        .gif({ keepDuplicateFrames: true })
        .toBuffer();
    expect(await read(await gif([blank, await moving(0), ...Array(8).fill(blank)]))).toEqual(FOUND);
    const film = await gif(await Promise.all([0, 1, 2, 3, 4].map(moving)));
    await withPages(1, async (reader) => expect(await read(film, reader)).toEqual(FOUND));
  });

  test('and judged for abuse', async () => {
    const { findings } = await inspector.text(await printed(ABUSE.split('. ')));
    expect(findings).toContainEqual(expect.objectContaining({ kind: 'toxic' }));
  });

  test('in a scan in a DOCX in a zip in a mail, with its path', async () => {
    const letter = docx(paragraph('See the scan.'), { 'word/media/scan.png': await note(1) });
    expect(await read(eml({ 'files.zip': zip({ 'letter.docx': letter }) }))).toEqual([
      '1 EMAIL in files.zip › letter.docx › word/media/scan.png',
    ]);
  });

  test('on every page of a TIFF, and once in an animation', async () => {
    const joined = (pictures) => sharp(pictures, { join: { animated: true } });
    const pages = await Promise.all([1, 2, 3, 4, 5].map(note));
    expect(await read(await joined(pages).tiff().toBuffer())).toEqual(['5 EMAIL']);
    const flashing = joined([picture, await inColours(picture, [255, 255, 255], [0, 0, 0])]);
    expect(await read(await flashing.gif().toBuffer())).toEqual(FOUND);
  });
});

describe('noise is not read', () => {
  test.each([1, 3, 7, 15, 40])('a texture of grain %d has no text and no gap', async (grain) => {
    expect(await inspector.text(await photo(grain))).toMatchObject({
      status: 'skipped',
      reason: 'not_applicable',
      gaps: [],
    });
  });

  test('print that cannot be read is a gap', async () => {
    const greek = '/Greek<</Type/Font/Subtype/Type1/BaseFont/Symbol>>';
    const lines = Array(6).fill('qxy zwl fdpx yqz lxw dzf qyx wlz xqd');
    const page = { content: typed(lines, { font: 'Greek' }), size: { width: 400, height: 842 } };
    expect(await read(await drawPage(page, 150, greek))).toEqual(['gap unreadable']);
  });

  const row = (...words) =>
    words.map(([text, confidence = 95], at) => ({
      text,
      confidence,
      left: 100 * at,
      top: 0,
      width: 90,
      height: 20,
    }));

  test('doubtful words are left out, and do not join their neighbours', () => {
    expect(legibleLines([row(['the'], ['ass', 31], ['end'])])).toEqual(['the', 'end']);
    expect(legibleLines([row(['fuck', 55], ['a@b.co', 60], ['oe', 90])])).toEqual([]);
  });

  test.each([
    ['4111 111111111111', '4111 1111 1111 1111'],
    ['41111111 1111 1111', '4111 1111 1111 1111'],
    ['3782 82246310005', '3782 822463 10005'],
    ['4111111111111111', '4111111111111111'],
    ['411 11111111 11111', '411 11111111 11111'],
  ])('the digits %s are passed on as %s', (digits, grouped) => {
    expect(legibleLines([row(...digits.split(' ').map((group) => [group]))])).toEqual([grouped]);
  });

  test('an address is whole though its @ is set apart', () => {
    expect(legibleLines([row(['Write'], ['jo', 11], ['@example.org', 11])])).toEqual([
      'Write jo@example.org',
    ]);
    expect(legibleLines([row(['Follow'], ['@example'], ['today'])])).toEqual(['Follow @example today']);
  });

  test('a line that is typed too is dropped, but for what differs', () => {
    const known = 'Please write to us at the usual address. Card 4111 1111 1111 1111';
    const lines = ['Please writeto us', 'write to us at new@example.org', 'Card 4111 1111 1111 1129'];
    expect(withoutKnown(lines, known)).toEqual(['new@example.org', 'Card 4111 1111 1111 1129']);
  });
});

describe('the allowance', () => {
  test('is for the whole tree, and icons, copies and photos take none of it', async () => {
    const free = {
      'icon.png': await canvas(20, 20).png().toBuffer(),
      'photo.jpg': await photo(7),
      'copy.png': await note(1),
    };
    const members = {
      ...free,
      '1.png': await note(1),
      '2.pdf': writePdf([
        await scannedPage(await drawPage({ content: typed(['Write to user2@example.org']) })),
      ]),
    };
    await withPages(2, async (thrifty) => {
      const found = ['1 EMAIL in 1.png', '1 EMAIL in 2.pdf', '1 EMAIL in copy.png'];
      expect(await read(zip(members), thrifty)).toEqual(found);
      expect(await read(zip({ ...members, '3.png': await note(3) }), thrifty)).toEqual([
        ...found,
        'gap budget in 3.png',
      ]);
    });
  });

  test('of 0 makes print a gap, and a photo none', async () => {
    await withPages(0, async (blind) => {
      expect(await blind.text(picture)).toMatchObject({
        status: 'skipped',
        gaps: [{ reason: 'no_text_layer' }],
      });
      expect(await read(await photo(7), blind)).toEqual([]);
    });
  });
});

describe('a Tesseract from the PATH', () => {
  const hostPath = process.env.PATH;
  let dir;
  beforeEach(() => {
    dir = mkdtempSync(join(tmpdir(), 'tesseract-'));
  });
  afterEach(() => {
    process.env.PATH = hostPath;
    rmSync(dir, { recursive: true });
  });

  /** What comes of a PDF with a typed address over a scan, when this shell script stands in for Tesseract. */
  async function readWith(script, options = {}) {
    if (script) writeFileSync(join(dir, 'tesseract'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const file = writePdf([
      await scannedPage(await drawPage({ content: typed(LINES) }), typed(['me@example.org'], { y: 20 })),
    ]);
    process.env.PATH = dir;
    const text = await withInspector({ clamavRoot: undefined, ...options }, (reader) => reader.text(file));
    expect(text.status).toBe('done');
    return summary(text);
  }

  const node = (code) => `exec "${process.execPath}" -e '${code}'`;

  test.each([
    ['is missing', undefined, 'no_text_layer'],
    ['fails', 'exit 1', 'engine_unavailable'],
    ['lacks a language', 'echo "Failed loading language deu" >&2', 'engine_unavailable'],
    [
      'outgrows the memory',
      node('held = Buffer.alloc(6e8, 1); setTimeout(() => {}, 30000)'),
      'limit_exceeded',
    ],
    ['takes the sandbox with it', 'kill -SEGV $PPID', 'unreadable'],
  ])('that %s leaves a gap, and the typed text is read', async (_fault, script, reason) => {
    expect(await readWith(script)).toEqual(['1 EMAIL', `gap ${reason}`]);
  });

  test('that hangs is ended when the time is up', async () => {
    expect(await readWith(node('setTimeout(() => {}, 60000)'), { contentSeconds: 8 })).toEqual([
      '1 EMAIL',
      'gap budget',
    ]);
  });

  test('gets one thread, the languages and no credentials', async () => {
    const text = { ocr: { pages: 1, languages: ['eng', 'deu'] } };
    await readWith(`{ echo "$@"; export -p; } > "${dir}/seen"`, { text });
    const seen = readFileSync(join(dir, 'seen'), 'utf8');
    expect(process.env.AWS_SECRET_ACCESS_KEY).toBeDefined();
    expect(seen).toMatch(/-l eng\+deu .*OMP_THREAD_LIMIT=.1/s);
    expect(seen).not.toContain('AWS');
  });
});
