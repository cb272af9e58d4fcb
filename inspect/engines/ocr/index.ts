import { createHash } from 'node:crypto';
import type { Sharp } from 'sharp';
import { asFailure, outOfTime } from '../../failure';
import type { Area, Picture, TextLayer, TextWriter } from '../../formats/format';
import { refuseHuge } from '../../formats/pictures/size-limit';
import { MIN_PICTURE_PIXELS } from '../../limits';
import type { OcrRequest } from '../../sandbox/protocol';
import { chosenFrames } from '../images/frames';
import { type Bitmap, scaled } from './bitmap';
import { allDone, readInHalves } from './halves';
import { drawSheets, type Sheet, turnOver } from './sheet';
import { hasSameInk, mark, shareMarked } from './strip';
import { hasTesseract, runTesseract } from './tesseract';
import { findTextLines } from './text-lines';
import { hasDoubtfulNumber, isNumberLine, legibility, legibleLines, withoutKnown } from './transcript';
import { viewsOf } from './views';

/** An A4 page at 250 dpi. The side keeps a long strip from being one pixel high. */
const MAX_PICTURE = { pixels: 6e6, side: 30_000 };
/** With a body of this many letters in sight and most of them misread, the script is another or the picture too poor. */
const UNREADABLE = { letters: 120, share: 0.4 };
/** A few words are cheap to read again, and a page is not. */
const LETTERS = { fewWords: 60, paragraph: 150, page: 1500 };

const digitsOf = (line: string) => line.replace(/\D/g, '');

/** Its failure is no unhandled one while it waits to be awaited. */
function raisedLater<Result>(work: Promise<Result>): Promise<Result> {
  work.catch(() => {});
  return work;
}

function maskOf(areas: Area[], { width, height }: Bitmap): Bitmap {
  const pixels = new Uint8Array(width * height);
  const within = (share: number, side: number) => Math.round(Math.min(1, Math.max(0, share)) * side);
  for (const { left, top, right, bottom } of areas) {
    for (let y = within(top, height); y < within(bottom, height); y++)
      pixels.fill(1, y * width + within(left, width), y * width + within(right, width));
  }
  return { pixels, width, height };
}

/** Reads the words in one part's pictures. Only a picture that shows print uses up a page of the allowance. */
export class Ocr {
  pagesRead = 0;
  private readonly isOn: boolean;
  private readonly digests = new Set<string>();
  /** An animation's caption stays while all else moves, and is read once. */
  private readonly lastRead = new WeakMap<Picture, Bitmap>();
  /** Once one picture is a gap for want of OCR, looking at more would change nothing. */
  private hasStopped = false;

  constructor(
    private readonly options: OcrRequest & { stopAt: number },
    private readonly output: Pick<TextWriter, 'write' | 'gap'>,
  ) {
    this.isOn = options.pagesLeft !== undefined && hasTesseract();
  }

  /** What goes wrong is a gap. It throws only once the time is spent. */
  async read(picture: Picture, layer?: TextLayer): Promise<void> {
    try {
      if (this.options.failure || (layer?.text === '' && !this.isOn)) this.stop();
      let known = layer?.text ?? '';
      const { indexes, isAll } = await chosenFrames(picture, this.options.frameBudget).catch(
        (error: unknown) => {
          this.output.gap(asFailure(error).reason);
          return { indexes: [], isAll: true };
        },
      );
      if (!isAll) this.output.gap('budget');
      for (const index of indexes) {
        if (Date.now() > this.options.stopAt) throw outOfTime();
        if (this.hasStopped) return;
        const lines = await this.readFrame(picture, index, layer?.areas ?? []).catch((error: unknown) => {
          this.output.gap(asFailure(error).reason);
          return [];
        });
        const text = withoutKnown(lines, known).join('\n');
        if (text) this.output.write(`${text}\n`);
        if (picture.distinctFrames) known += `\n${text}`;
      }
    } finally {
      picture.close?.();
    }
  }

  /** The lines of a still picture, which are not written. Undefined, with a gap, if it could not look. */
  async transcribe(picture: Picture): Promise<string[] | undefined> {
    if (this.options.failure || !this.isOn) this.stop();
    if (this.hasStopped) return undefined;
    const lines = await this.readFrame(picture, 0, [], new Set()).catch((error: unknown) =>
      this.output.gap(asFailure(error).reason),
    );
    return (!this.hasStopped && lines) || undefined;
  }

  private stop(): void {
    this.hasStopped = true;
    this.output.gap(this.options.failure ?? (this.isOn ? 'budget' : 'no_text_layer'));
  }

  private async readFrame(
    picture: Picture,
    index: number,
    knownAreas: Area[],
    digests = this.digests,
  ): Promise<string[]> {
    const frame = await picture.frame(index);
    const longer = Math.max(frame.width, frame.height);
    if (longer < MIN_PICTURE_PIXELS) return [];
    const scale = Math.min(
      1,
      Math.sqrt(MAX_PICTURE.pixels / (frame.width * frame.height)),
      MAX_PICTURE.side / longer,
    );
    refuseHuge(frame);
    // Tesseract reads one view while the lines of the next are looked for.
    const readings: Promise<string[][]>[] = [];
    const image = scaled(await frame.decode(), frame, scale);
    try {
      for await (const sheets of this.sheetsOf(picture, image, knownAreas, digests))
        readings.push(raisedLater(allDone(sheets.map((sheet) => this.readSheet(sheet)))));
    } finally {
      await Promise.allSettled(readings);
    }
    const text: string[] = [];
    for (const sheets of await Promise.all(readings))
      text.push(...withoutKnown(sheets.flat(), text.join('\n')));
    return text;
  }

  /** For each view of a frame that shows print which is not known yet. */
  private async *sheetsOf(picture: Picture, frame: Sharp, knownAreas: Area[], digests: Set<string>) {
    let covered: Bitmap | undefined;
    let isPage = false;
    for await (const bitmap of viewsOf(frame)) {
      const digest = createHash('sha256').update(bitmap.pixels).digest('base64');
      if (digests.size === digests.add(digest).size) continue;
      const found = await findTextLines(bitmap);
      covered ??= maskOf(knownAreas, bitmap);
      const [mask, earlier] = [covered, this.lastRead.get(picture)];
      const lines = found.filter(
        (line) => shareMarked(line, mask) < 0.5 && !(earlier && hasSameInk(line, bitmap, earlier)),
      );
      if (!lines.some(({ isSure }) => isSure)) continue;
      if (!isPage && !this.takePage()) return;
      if (!isPage && picture.distinctFrames) this.lastRead.set(picture, bitmap);
      isPage = true;
      yield [...drawSheets(lines, found, bitmap)];
      for (const line of lines) if (line.isSure) mark(line, mask);
    }
  }

  private takePage(): boolean {
    if (this.isOn && this.pagesRead !== this.options.pagesLeft) this.pagesRead++;
    else this.stop();
    return !this.hasStopped;
  }

  private async readSheet({ draw, letters, bodyLetters }: Sheet): Promise<string[]> {
    const readWhole = (side: Bitmap) => runTesseract(side, this.options);
    const read = (side: Bitmap) =>
      letters < LETTERS.paragraph ? readWhole(side) : readInHalves(side, readWhole);
    const bitmap = await draw('min');
    // Capitals and digits do not show which way is up, and upside down many of them look like others.
    const isShort = letters < LETTERS.fewWords;
    const sides = isShort ? [bitmap, turnOver(bitmap)] : [bitmap];
    const [upright = [], alsoRead] = await allDone(sides.map(read));
    const isDoubtful = legibility(upright).share < (isShort ? 0.9 : 0.6);
    const turned = isDoubtful ? (alsoRead ?? (await read(turnOver(bitmap)))) : [];
    const words = legibility(turned).characters > legibility(upright).characters ? turned : upright;
    if (bodyLetters >= UNREADABLE.letters && legibility(words).share < UNREADABLE.share)
      this.output.gap('unreadable');
    const lines = legibleLines(words);
    if (letters >= LETTERS.page || !hasDoubtfulNumber(words)) return lines;
    // One wrong digit loses a number, and at another size Tesseract makes other mistakes.
    const large = await draw('large');
    const again = legibleLines(await read(words === turned ? turnOver(large) : large)).filter(isNumberLine);
    const known = lines.map(digitsOf);
    return [...lines, ...again.filter((line) => !known.includes(digitsOf(line)))];
  }
}
