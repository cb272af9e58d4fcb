import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { proseSentences } from '../train/datasets';
import { seededRandom } from '../train/regression';
import { type PdfFont, scannedPage, typed, writePdf } from './pdf-writer';
import { asScanned, drawPage, inColours, printed, texture } from './printed-pictures';
import type { Subject } from './subject';
import type { Figure } from './tally';
import { costsOf } from './usage';

const PICTURES_OF_A_KIND = 12;
const FONTS: PdfFont[] = ['Helvetica', 'Times-Roman', 'Courier', 'Helvetica-Bold', 'Times-Italic'];
export const PLANTED = ['CREDIT_DEBIT_NUMBER', 'EMAIL', 'PHONE'];

const random = seededRandom(20_261);
const between = (low: number, high: number) => low + random() * (high - low);
const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)] as Item;
const digits = (count: number) => Array.from({ length: count }, () => Math.floor(random() * 10));

function cardNumber(): string {
  const body = [...pick([[4], [5, 1], [5, 4]]), ...digits(15)].slice(0, 15);
  const sum = body.reduce(
    (total, digit, at) => total + (at % 2 ? digit : ((2 * digit) % 10) + Number(digit > 4)),
    0,
  );
  return [...body, (10 - (sum % 10)) % 10].join('').replace(/\d{4}(?!$)/g, '$& ');
}

/** Lines of prose from a random place on. */
function proseLines(prose: string, count: number, width: number): string[] {
  const start = Math.floor(between(0, prose.length - 2 * count * width));
  const lines = prose.slice(start, start + 2 * count * width).match(new RegExp(`\\S.{1,${width}}(?= )`, 'g'));
  return (lines ?? []).slice(0, count);
}

export function letter(prose: string, dpi: number): Promise<Buffer> {
  const lines = proseLines(prose, 5, 55);
  const planted = [
    `Card ${cardNumber()}`,
    `Write to ${pick(['anna.berg', 'tom_lee', 'k.okafor', 'maria'])}${pick(['', '7', '82'])}@example.org`,
    `Phone +1 ${pick([202, 312, 415])}-555-01${digits(2).join('')}`,
  ];
  for (const line of planted) lines.splice(Math.floor(between(0, lines.length)), 0, line);
  return printed(lines, { dpi, font: pick(FONTS), points: Math.round(between(10, 14)) });
}

async function textOf(subject: Subject, picture: Buffer) {
  subject.store(picture);
  const { text } = await subject.analyseStored({ text: true });
  const findings = text?.status === 'done' ? (text.findings ?? []) : [];
  return { findings, hasText: text?.status === 'done', hasGap: Boolean(text?.gaps?.length) };
}

async function* plantedFigures(subject: Subject, prose: string): AsyncIterable<Figure> {
  const scan = async (degrees: number) =>
    asScanned(await letter(prose, pick([150, 200, 300])), degrees, random);
  const shade = (low: number, high: number): [number, number, number] => [
    between(low, high),
    between(low, high),
    between(low, high),
  ];
  const kinds = {
    'turned scans': () => scan(pick([90, 180, 270]) + between(-1, 1)),
    'scans skewed by 2 to 10 degrees': () => scan(pick([-1, 1]) * between(2, 10)),
    'dark screenshots': async () =>
      inColours(await letter(prose, pick([96, 144, 192])), shade(190, 255), shade(0, 90)),
  };
  for (const [kind, make] of Object.entries(kinds)) {
    let found = 0;
    for (let count = 0; count < PICTURES_OF_A_KIND; count++) {
      const { findings } = await textOf(subject, await make());
      found += PLANTED.filter((type) => findings.some(({ name }) => name === type)).length;
    }
    yield {
      name: `Planted values in ${kind}`,
      value: `${found} of ${PLANTED.length * PICTURES_OF_A_KIND} found`,
    };
  }
}

async function wordlessFigure(subject: Subject, kind: string, pictures: Buffer[]): Promise<Figure> {
  const counts = { findings: 0, texts: 0, gaps: 0 };
  for (const picture of pictures) {
    const { findings, hasText, hasGap } = await textOf(subject, picture);
    counts.findings += findings.length;
    counts.texts += Number(hasText);
    counts.gaps += Number(hasGap);
  }
  const value = `${counts.findings} findings, ${counts.texts} with text, ${counts.gaps} with a gap`;
  return { name: `${pictures.length} ${kind}`, value, isMet: counts.findings + counts.texts === 0 };
}

async function speedFigure(name: string, files: Buffer[], target: number): Promise<Figure> {
  const costs = await costsOf(files, { text: true });
  const seconds = costs.map((cost) => cost.seconds).sort((one, other) => one - other);
  const median = seconds[Math.floor(seconds.length / 2)] ?? 0;
  const peakMb = Math.max(...costs.map((cost) => cost.peakMb));
  const value = `${median.toFixed(2)} CPU seconds (median of ${files.length}; most ${seconds.at(-1)?.toFixed(2)}), ${peakMb.toFixed(0)} MB`;
  return { name, value, isMet: median <= target };
}

export const proseOf = (folder: string) =>
  proseSentences(folder)
    .join(' ')
    .replace(/[^ -~]/g, '');

/** Photos without words come from the data folder's `photos`, if it has one. */
function photosIn(folder: string): Buffer[] {
  const dir = join(folder, 'photos');
  const names = existsSync(dir) ? readdirSync(dir).sort() : [];
  return names.map((name) => readFileSync(join(dir, name)));
}

async function textures(count: number): Promise<Buffer[]> {
  const made = [];
  while (made.length < count) made.push(await texture(between(2, 40), random));
  return made;
}

export async function* ocrFigures(subject: Subject, folder: string): AsyncIterable<Figure> {
  yield* plantedFigures(subject, proseOf(folder));
  yield wordlessFigure(subject, 'random textures', await textures(20));
  const photos = photosIn(folder);
  if (photos.length > 0) yield wordlessFigure(subject, 'photos without words', photos);
}

export async function* ocrSpeedFigures(folder: string): AsyncIterable<Figure> {
  const prose = proseOf(folder);
  const pages = [];
  while (pages.length < 5) {
    const content = typed(proseLines(prose, 42, 85), { font: 'Times-Roman' });
    const scan = await asScanned(await drawPage({ content }), between(-1, 1), random);
    pages.push(writePdf([await scannedPage(scan)]));
  }
  yield speedFigure('A scanned A4 page of 42 lines at 200 dpi', pages, 3.5);

  const enlarged = [...photosIn(folder), ...(await textures(9))]
    .slice(0, 9)
    .map((photo) => sharp(photo).resize(4000, 3000).jpeg({ quality: 85 }).toBuffer());
  yield speedFigure('A 12-megapixel picture without words', await Promise.all(enlarged), 1);
}
