import { type Bitmap, fromBitmap, quantile, scaled, toBitmap } from './bitmap';
import { forEachPixel, inkAndPaper, type Strip, toneOf } from './strip';
import type { TextLine } from './text-lines';

/** This bounds Tesseract's memory. It takes no side above 32,767 pixels. */
const MAX_SHEET = { pixels: 9e6, side: 30_000 };
/** Tesseract reads letters of these heights best. Enlarging further costs time, and splits keys into words. */
const LETTER_PIXELS = { min: 20, large: 30, max: 40 };
/** What belongs to a line, in letter heights: accents and tails, and punctuation or a short word at its ends. */
const MARGIN = { beside: 0.95, ends: 2 };
/** Tones are measured anew after this many letter heights, because light falls unevenly. */
const STRETCH = 4;
/** Letters that are this many times as tall as the small print get a sheet of their own. */
const HEADLINE = 3;
/** A shorter line of another sheet may be a mistake, and is not rubbed out of this one. */
const PLAIN_LINE_LETTERS = 8;
const WHITE = 255;
const PAGE_BLANK_SHARE = 0.7;
/** Labels and logos make shorter lines. */
const BODY_LINE_LETTERS = 10;

/** Print as Tesseract reads it best: level, black on white, of one good size, and probably the right way up. */
export interface Sheet {
  draw(size: 'min' | 'large'): Promise<Bitmap>;
  /** About how many it surely shows. */
  letters: number;
  /** Those of them that stand in the lines of a running text. */
  bodyLetters: number;
}

const withMargins = ({ start, end, size }: Strip) => ({
  from: Math.floor(start - MARGIN.ends * size),
  to: end + MARGIN.ends * size,
  beside: MARGIN.beside,
});

/** The tone that `ink` and darker become black at, and a little less than `paper` white. */
function blackOnWhite(ink: number, paper: number): (tone: number) => number {
  const gain = WHITE / Math.max(24, 0.85 * (paper - ink));
  return (tone) => Math.min(WHITE, Math.max(0, (tone - ink) * gain));
}

function copyLine(line: TextLine, picture: Bitmap, sheet: Bitmap): void {
  const area = withMargins(line);
  const stretch = Math.ceil(STRETCH * line.size);
  const whole = inkAndPaper(line, picture);
  for (let from = area.from; from < area.to; from += stretch) {
    const start = Math.max(line.start, Math.min(from, line.end - stretch));
    const { ink, paper } = inkAndPaper({ ...line, start, end: Math.min(line.end, start + stretch) }, picture);
    // In a stretch with hardly any ink, the paper's grain would pass for it.
    const contrast = Math.max(paper - ink, 0.7 * (whole.paper - whole.ink));
    // Behind a caption, only what has the very tone of the ink is a letter.
    const shade = line.isCaption
      ? blackOnWhite(whole.ink, whole.ink + contrast / 3)
      : blackOnWhite(paper - contrast, paper);
    forEachPixel(line, { ...area, from, to: Math.min(area.to, from + stretch) }, picture, (index) => {
      sheet.pixels[index] = shade(toneOf(picture.pixels[index] as number, line.isLight));
    });
  }
}

/** A quantile in which each line counts as often as it has letters. */
const typical = (lines: TextLine[], measure: 'slope' | 'size', share: number): number =>
  quantile(
    lines.flatMap((line) => Array<number>(line.letters).fill(line[measure])),
    share,
  );

function inkedBounds({ pixels, width, height }: Bitmap) {
  let [left, top, right, bottom] = [width - 1, height - 1, 0, 0];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if ((pixels[y * width + x] as number) > WHITE * 0.7) continue;
      left = Math.min(left, x);
      right = Math.max(right, x);
      top = Math.min(top, y);
      bottom = y;
    }
  }
  return { left, top, width: Math.max(1, right - left + 1), height: Math.max(1, bottom - top + 1) };
}

/** Turns the copy so that its lines are level, and gives their letters a good size. */
async function straighten(copy: Bitmap, lines: TextLine[], leastPixels: number): Promise<Bitmap> {
  const bounds = inkedBounds(copy);
  const skew = Math.atan(typical(lines, 'slope', 0.5));
  const slant = (side: number, otherSide: number) => side + otherSide * Math.abs(Math.sin(skew));
  const [width, height] = [slant(bounds.width, bounds.height), slant(bounds.height, bounds.width)];
  const small = typical(lines, 'size', 0.3);
  const scale = Math.min(
    Math.min(Math.max(small, leastPixels), LETTER_PIXELS.max) / small,
    Math.sqrt(MAX_SHEET.pixels / (width * height)),
    MAX_SHEET.side / Math.max(width, height),
  );
  const sized = await toBitmap(scaled(fromBitmap(copy).extract(bounds), bounds, scale));

  const degrees = Math.abs(skew) < 0.004 ? 0 : (skew * 180) / Math.PI;
  const [side, background] = [leastPixels, 'white'];
  return toBitmap(
    fromBitmap(sized)
      .rotate(lines[0]?.isVertical ? 90 + degrees : -degrees, { background })
      .extend({ top: side, bottom: side, left: side, right: side, background }),
  );
}

/** A page or a screen as black on white, with whatever was not taken for a line: underlined words, and short ones. */
function copyPage(lines: TextLine[], picture: Bitmap): Uint8Array | undefined {
  const longest = sureOf(lines).reduce((most, line) => (line.letters > most.letters ? line : most));
  const { ink, paper } = inkAndPaper(longest, picture);
  const shade = blackOnWhite(ink, paper);
  const shades = Uint8Array.from({ length: 256 }, (_, value) => shade(toneOf(value, longest.isLight)));
  const pixels = new Uint8Array(picture.pixels.length);
  let blank = 0;
  for (let at = 0; at < pixels.length; at++) {
    pixels[at] = shades[picture.pixels[at] as number] as number;
    if (pixels[at] === WHITE) blank++;
  }
  // In a photo, Tesseract finds words in anything and misses the real ones.
  return blank > PAGE_BLANK_SHARE * pixels.length ? pixels : undefined;
}

/** Given the lines to leave out, the copy also takes whatever else is on the same page. */
function copyLines(lines: TextLine[], picture: Bitmap, leftOut?: TextLine[]): Bitmap {
  const page = leftOut && copyPage(lines, picture);
  const copy = { ...picture, pixels: page ?? new Uint8Array(picture.pixels.length).fill(WHITE) };
  // What is more surely print comes later, and covers the rest.
  if (!page) for (const line of lines) if (!line.isSure) copyLine(line, picture, copy);
  for (const line of (page && leftOut) ?? [])
    forEachPixel(line, withMargins(line), copy, (index) => {
      copy.pixels[index] = WHITE;
    });
  for (const line of sureOf(lines).sort((one, other) => one.letters - other.letters))
    copyLine(line, picture, copy);
  return copy;
}

export const turnOver = (sheet: Bitmap): Bitmap => ({ ...sheet, pixels: sheet.pixels.toReversed() });

const sureOf = (lines: TextLine[]) => lines.filter(({ isSure }) => isSure);
const sumOf = (lines: TextLine[], measure: 'letters' | 'uprightness') =>
  sureOf(lines).reduce((sum, line) => sum + line[measure], 0);

/** By direction, ink and size, with the most letters first. */
function groupLines(lines: TextLine[]): TextLine[][] {
  return (
    [false, true]
      .map((direction) => lines.filter(({ isVertical }) => isVertical === direction))
      // Tesseract would pass over a line that is copied into a page's dark box.
      .flatMap((parallel) => [false, true].map((ink) => parallel.filter(({ isLight }) => isLight === ink)))
      .flatMap((parallel) => {
        const limit = HEADLINE * typical(sureOf(parallel), 'size', 0.1);
        return [parallel.filter(({ size }) => size <= limit), parallel.filter(({ size }) => size > limit)];
      })
      .filter((group) => sureOf(group).length > 0)
      .sort((one, other) => sumOf(other, 'letters') - sumOf(one, 'letters'))
  );
}

/** Lays the wanted lines, out of all that the picture has, on a few sheets. Most pictures need one. */
export function* drawSheets(wanted: TextLine[], all: TextLine[], picture: Bitmap): Iterable<Sheet> {
  const groups = groupLines(wanted);
  // Where a text layer has most of the lines, the rest of the paper has been read too.
  const takesPaper = wanted.length > all.length / 2;
  for (const lines of groups) {
    const own = new Set(lines);
    const leftOut =
      takesPaper && lines === groups[0]
        ? all.filter((line) => line.letters >= PLAIN_LINE_LETTERS && !own.has(line))
        : undefined;
    const copy = copyLines(lines, picture, leftOut);
    const isUpsideDown = sumOf(lines, 'uprightness') < -1;
    yield {
      async draw(size) {
        const bitmap = await straighten(copy, lines, LETTER_PIXELS[size]);
        return isUpsideDown ? turnOver(bitmap) : bitmap;
      },
      letters: sumOf(lines, 'letters'),
      bodyLetters: sumOf(
        lines.filter(({ letters, isCaption }) => letters >= BODY_LINE_LETTERS && !isCaption),
        'letters',
      ),
    };
  }
}
