import { type Bitmap, fromBitmap, quantile, scaled, toBitmap } from './bitmap';
import { findGlyphs, GLYPH_PIXELS, type Glyph } from './glyphs';
import { mark, type Strip, shareMarked, tonesOf } from './strip';

/** A row of letters, or a piece of a long one. */
export interface TextLine extends Strip {
  letters: number;
  /** It stands on a photo, not on even ground. */
  isCaption: boolean;
  /** It alone is reason enough to read the picture. Most photos have a few lines that are not. */
  isSure: boolean;
  /** Above zero if more letters are level at the foot than at the head, as they are the right way up. */
  uprightness: number;
  /** Of two lines that cross, the one whose letters follow each other more closely is real. */
  rank: number;
}

/** Each copy of the picture is this many times smaller than the one before. */
const PYRAMID_STEP = 3;
const MIN_LETTERS = 3;
const LONGEST_PIECE = 24;
const MAX_SLOPE = 0.36;
/** In letter heights. */
const WIDEST_SPACE = 1.5;
const GRID_PIXELS = 32;

const heightOf = ({ top, bottom }: Glyph) => bottom - top;
const middleOf = ({ left, right }: Glyph) => (left + right) / 2;

/** How far `next` lies behind `glyph` in a line, or Infinity where it cannot follow it. */
function distanceTo(glyph: Glyph, next: Glyph): number {
  if (next.isLight !== glyph.isLight || next.left <= glyph.left || next.right <= glyph.right) return Infinity;
  const shorter = Math.min(heightOf(glyph), heightOf(next));
  const taller = Math.max(heightOf(glyph), heightOf(next));
  const overlap = Math.min(glyph.bottom, next.bottom) - Math.max(glyph.top, next.top);
  const space = next.left - glyph.right;
  const fits = taller <= 2.2 * shorter && overlap >= 0.6 * shorter && space <= WIDEST_SPACE * taller;
  return fits && space >= -0.4 * shorter ? space + shorter - overlap : Infinity;
}

/** Joins each glyph to its nearest neighbour on the right. */
function findChains(glyphs: Glyph[]): Glyph[][] {
  const cell = (pixels: number) => Math.floor(pixels / GRID_PIXELS);
  const key = (column: number, row: number) => row * 2 ** 15 + column;
  const grid = new Map<number, Glyph[]>();
  for (const glyph of glyphs) {
    const at = key(cell(glyph.left), cell((glyph.top + glyph.bottom) / 2));
    if (!grid.get(at)?.push(glyph)) grid.set(at, [glyph]);
  }

  const previous = new Map<Glyph, Glyph>();
  for (const glyph of glyphs) {
    const height = heightOf(glyph);
    let nearest: Glyph | undefined;
    let least = Infinity;
    for (let row = cell(glyph.top - height / 4); row <= cell(glyph.bottom + height / 4); row++) {
      for (let column = cell(glyph.right - height / 2); column <= cell(glyph.right + 2 * height); column++) {
        for (const next of grid.get(key(column, row)) ?? []) {
          const distance = distanceTo(glyph, next);
          if (distance < least) [nearest, least] = [next, distance];
        }
      }
    }
    const rival = nearest && previous.get(nearest);
    if (nearest && (!rival || least < distanceTo(rival, nearest))) previous.set(nearest, glyph);
  }

  const followed = new Set(previous.values());
  return [...previous.keys()]
    .filter((last) => !followed.has(last))
    .map((last) => {
      const chain: Glyph[] = [];
      for (let glyph: Glyph | undefined = last; glyph; glyph = previous.get(glyph)) chain.push(glyph);
      return chain.reverse();
    });
}

/** Cuts a long chain into pieces, each of which is straight even on a page that curls. */
function inPieces(chain: Glyph[]): Glyph[][] {
  const length = Math.ceil(chain.length / Math.ceil(chain.length / LONGEST_PIECE));
  return Array.from({ length: Math.ceil(chain.length / length) }, (_, at) =>
    chain.slice(at * length, (at + 1) * length),
  );
}

/** Fits a straight line to one edge of the glyphs, by medians, so that a "g" or an "l" does not tilt it. */
function fitEdge(chain: Glyph[], edge: 'top' | 'bottom', size: number) {
  const slopes = chain.flatMap((glyph, at) =>
    chain.slice(at + 2).map((later) => (later[edge] - glyph[edge]) / (middleOf(later) - middleOf(glyph))),
  );
  const slope = quantile(slopes, 0.5);
  const offsets = chain.map((glyph) => glyph[edge] - slope * middleOf(glyph));
  const offset = quantile(offsets, 0.5);
  return { slope, aligned: offsets.filter((own) => Math.abs(own - offset) <= Math.max(1, size / 8)).length };
}

function toLine(chain: Glyph[], isVertical: boolean, bitmap: Bitmap): TextLine | undefined {
  const letters = chain.length;
  if (letters < MIN_LETTERS) return undefined;
  const [first, last] = [chain[0] as Glyph, chain.at(-1) as Glyph];
  const size = quantile(chain.map(heightOf), 0.75);
  const shaped = chain.filter(({ isSolid }) => !isSolid).length;
  if (last.right - first.left < 1.8 * size || shaped < 0.3 * letters) return undefined;

  const [bottom, top] = [fitEdge(chain, 'bottom', size), fitEdge(chain, 'top', size)];
  const { slope, aligned } = bottom.aligned >= top.aligned ? bottom : top;
  if (aligned < 0.6 * letters || Math.abs(slope) > MAX_SLOPE) return undefined;

  const middles = chain.map((glyph) => (glyph.top + glyph.bottom) / 2 - slope * middleOf(glyph));
  const offset = quantile(middles, 0.5);
  const place = {
    isVertical,
    isLight: first.isLight,
    start: first.left,
    end: last.right,
    offset,
    slope,
    size,
  };
  const { evenness, contrast, isInkFlat } = tonesOf(place, bitmap);
  const isCaption = evenness < 0.7;
  if (isCaption && !(letters >= 6 && contrast > 100 && isInkFlat)) return undefined;

  const spaces = chain.slice(1).map((glyph, at) => (glyph.left - (chain[at] as Glyph).right) / size);
  const closeness = spaces.reduce((sum, space) => sum + Math.min(1, 1 - space), 0) / (letters + 2);
  const isLoneWord =
    letters >= 4 && evenness > 0.97 && contrast > 80 && size >= 8 && aligned >= 0.75 * letters;
  return {
    ...place,
    letters,
    isCaption,
    isSure: closeness > 0.2 && (isLoneWord || (aligned >= 7 && shaped >= 5)),
    uprightness: bottom.aligned - top.aligned,
    // The dark outline of a light caption makes a line too, and a closer one.
    rank: isCaption && !place.isLight ? closeness / 2 : closeness,
  };
}

function linesAtOneScale(bitmap: Bitmap): TextLine[] {
  const upright = findGlyphs(bitmap);
  const turned = upright.map(({ left, top, right, bottom, isLight, isSolid }) => ({
    left: top,
    top: left,
    right: bottom,
    bottom: right,
    isLight,
    isSolid,
  }));
  const hasLetterHeight = (glyph: Glyph) =>
    heightOf(glyph) >= GLYPH_PIXELS.min && heightOf(glyph) <= GLYPH_PIXELS.max;
  return [upright, turned]
    .flatMap((glyphs) =>
      findChains(glyphs.filter(hasLetterHeight))
        .flatMap(inPieces)
        .flatMap((chain) => toLine(chain, glyphs === turned, bitmap) ?? []),
    )
    .sort((one, other) => other.rank - one.rank);
}

/** Takes the line's place in `taken`, unless much of it belongs to another line. */
function claim(line: TextLine, taken: Bitmap): boolean {
  if (shareMarked(line, taken) > 0.3) return false;
  mark(line, taken);
  return true;
}

/**
 * Finds what looks like print of any size, dark or light, across or down the picture. It takes a tenth of the
 * time of reading, and tells how to lay the picture before Tesseract, which fails silently on all but plain pages.
 */
export async function findTextLines(picture: Bitmap): Promise<TextLine[]> {
  const taken = { ...picture, pixels: new Uint8Array(picture.pixels.length) };
  const found: TextLine[] = [];
  for (let copy = picture; Math.min(copy.width, copy.height) >= GLYPH_PIXELS.min; ) {
    const factor = Math.max(picture.width, picture.height) / Math.max(copy.width, copy.height);
    for (const line of linesAtOneScale(copy)) {
      for (const measure of ['start', 'end', 'offset', 'size'] as const) line[measure] *= factor;
      if (claim(line, taken)) found.push(line);
    }
    if (Math.min(copy.width, copy.height) < GLYPH_PIXELS.max) break;
    copy = await toBitmap(scaled(fromBitmap(copy), copy, 1 / PYRAMID_STEP));
  }
  return found;
}
