// What the preparation of pictures gains over handing Tesseract the file.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import sharp from 'sharp';
import { HIDDEN_TEXT } from '../../core/report/on-request';
import { findPii } from '../../inspect/engines/text/pii';
import { startTool } from '../../inspect/sandbox/native-tools';
import { buildClamavLayer } from '../../layers/clamav';
import { seededRandom } from '../train/regression';
import { letter, PLANTED, proseOf } from './ocr';
import { asScanned, inColours, printed, texture } from './printed-pictures';
import { type Subject, startSubject } from './subject';
import type { Figure } from './tally';

const PICTURES_OF_A_KIND = 12;
const KEYS = ['AWS_ACCESS_KEY', 'GITHUB_TOKEN', 'STRIPE_KEY'];

type Reader = (picture: Buffer) => Promise<string>;
/** How many of a picture's values the text has, of how many. */
type Score = (text: string) => [found: number, all: number];

const random = seededRandom(20_270);
const pick = <Item>(items: ArrayLike<Item>) => items[Math.floor(random() * items.length)] as Item;
const code = (alphabet: string, length: number) => Array.from({ length }, () => pick(alphabet)).join('');

/** As a scan hands it out. */
async function textOf(subject: Subject, picture: Buffer): Promise<string> {
  subject.store(picture);
  const { built } = await subject.analyseStored({
    requested: [HIDDEN_TEXT],
    outputs: { text: { redaction: false } },
  });
  return built?.text && 'path' in built.text ? readFileSync(built.text.path, 'utf8') : '';
}

const plain: Reader = (picture) =>
  readAll(
    startTool(process.env.CLAMAV_ROOT, 'tesseract', ['-', '-'], undefined, Readable.from([picture])).child
      .stdout,
  );

const byTypes =
  (types: string[]): Score =>
  (text) => [types.filter((type) => findPii(text).some((match) => match.type === type)).length, types.length];

const byWords =
  (truth: string): Score =>
  (text) => {
    const [wanted = [], read = []] = [truth, text].map(
      (each): string[] => each.toLowerCase().match(/[a-z\d]+/g) ?? [],
    );
    return [
      wanted.filter((word) => read.includes(word) && read.splice(read.indexOf(word), 1)).length,
      wanted.length,
    ];
  };

export async function keyScreenshot(): Promise<Buffer> {
  const capitals = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
  const mixed = `${capitals}abcdefghijklmnopqrstuvwxyz0189`;
  const lines = [
    '# The settings of the test server',
    `AWS_ACCESS_KEY_ID=AKIA${code(capitals, 16)}`,
    `GITHUB_TOKEN=ghp_${code(mixed, 36)}`,
    `STRIPE_KEY=sk_live_${code(mixed, 24)}`,
  ];
  const picture = await printed(lines, {
    dpi: pick([96, 144, 192]),
    font: pick(['Courier', 'Helvetica'] as const),
  });
  return random() < 0.5 ? picture : inColours(picture, [212, 212, 212], [30, 30, 30]);
}

async function compare(name: string, samples: [Buffer, Score][]): Promise<Figure> {
  const subject = startSubject();
  const prepared: Reader = (picture) => textOf(subject, picture);
  // This starts the sandbox, which stays in a scanner.
  await prepared(await printed(['The first picture'], { dpi: 150 }));
  const results = [];
  for (const read of [prepared, plain]) {
    const [total, started] = [{ found: 0, all: 0 }, performance.now()];
    for (const [picture, score] of samples) {
      const [found, all] = score(await read(picture));
      [total.found, total.all] = [total.found + found, total.all + all];
    }
    results.push(`${total.found} of ${total.all} in ${((performance.now() - started) / 1000).toFixed(1)} s`);
  }
  await subject.stop();
  return { name, value: `${results[0]}; plain Tesseract ${results[1]}` };
}

/** Real scans come from the data folder's `scans`, each with its text beside it. */
export async function* ocrPeerFigures(folder: string): AsyncIterable<Figure> {
  const layer = buildClamavLayer();
  if (layer) process.env.CLAMAV_ROOT = join(layer.dir, 'clamav');
  const read = (name: string) => readFileSync(join(folder, 'scans', name));
  const scans = readdirSync(join(folder, 'scans')).filter((name) => name.endsWith('.tif'));
  yield compare(
    'Words of real scans',
    scans.map((name) => [read(name), byWords(read(name.replace(/tif$/, 'txt')).toString())]),
  );

  const prose = proseOf(folder);
  const scanned = async (degrees: number) =>
    asScanned(await letter(prose, pick([150, 200, 300])), degrees, random);
  const onPhoto = async () => {
    const words = await letter(prose, 130);
    const { width, height } = await sharp(words).metadata();
    const ink = await sharp(words).negate().toColourspace('b-w').toBuffer();
    const caption = await sharp({ create: { width, height, channels: 3, background: 'white' } })
      .joinChannel(ink)
      .png()
      .toBuffer();
    const ground = sharp(await texture(30, random))
      .resize(width, height)
      .linear(0.6, 0);
    return sharp(await ground.toBuffer())
      .composite([{ input: caption }])
      .jpeg()
      .toBuffer();
  };
  const kinds: [string, () => Promise<Buffer>, string[]][] = [
    ['Keys in screenshots', keyScreenshot, KEYS],
    ['Values in turned scans', () => scanned(pick([90, 180, 270])), PLANTED],
    ['Values in skewed scans', () => scanned(pick([-1, 1]) * (2 + 8 * random())), PLANTED],
    ['Values in captions', onPhoto, PLANTED],
  ];
  for (const [name, make, types] of kinds) {
    const samples: [Buffer, Score][] = [];
    while (samples.length < PICTURES_OF_A_KIND) samples.push([await make(), byTypes(types)]);
    yield compare(name, samples);
  }
}
