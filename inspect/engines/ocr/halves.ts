// Tesseract reads on one core, so a sheet with much print is read as two halves at once.

import type { Bitmap } from './bitmap';
import type { Word } from './tesseract';

/** Where columns leave no blank row, each half reaches this far into the other, which is more than half of any line. */
const OVERLAP_PIXELS = 64;
/** A cut needs this many blank rows on either side to need no overlap. */
const CLEAR_ROWS = 3;
/** How unevenly the print may be shared, for the sake of a better cut. */
const LEEWAY = 0.06;

/** For each row, how many strokes begin in it. */
function strokesByRow({ pixels, width, height }: Bitmap): number[] {
  const rows = Array<number>(height).fill(0);
  for (let y = 0; y < height; y++) {
    let strokes = 0;
    for (let at = y * width + 1, end = (y + 1) * width; at < end; at++)
      strokes += ((pixels[at - 1] as number) & ~(pixels[at] as number)) >> 7;
    rows[y] = strokes;
  }
  return rows;
}

/** The emptiest row that has about half of the print above it. */
function findCut(sheet: Bitmap): { row: number; strokes: number } | undefined {
  const rows = strokesByRow(sheet);
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  const all = sum(rows);
  let [best, above]: [ReturnType<typeof findCut>, number] = [undefined, 0];
  for (const [row, own] of rows.entries()) {
    above += own;
    if (Math.abs(above / all - 0.5) > LEEWAY) continue;
    const strokes = sum(rows.slice(Math.max(0, row - CLEAR_ROWS), row + CLEAR_ROWS + 1));
    if (!best || strokes <= best.strokes) best = { row, strokes };
  }
  return best;
}

export async function readInHalves(
  sheet: Bitmap,
  read: (half: Bitmap) => Promise<Word[][]>,
): Promise<Word[][]> {
  const { pixels, width, height } = sheet;
  const cut = height > 6 * OVERLAP_PIXELS ? findCut(sheet) : undefined;
  if (!cut) return read(sheet);
  const overlap = cut.strokes > 0 ? OVERLAP_PIXELS : 0;
  async function readRows(from: number, to: number): Promise<Word[][]> {
    const [first, end] = [Math.max(0, from - overlap), Math.min(height, to + overlap)];
    const runs = await read({
      pixels: pixels.subarray(first * width, end * width),
      width,
      height: end - first,
    });
    const isOwn = ({ top, height }: Word) => top + height / 2 >= from && top + height / 2 < to;
    // A run stays whole, even if both halves then have it.
    return runs
      .map((run) => run.map((word) => ({ ...word, top: word.top + first })))
      .filter((run) => run.some(isOwn));
  }
  return (await allDone([readRows(0, cut.row), readRows(cut.row, height)])).flat();
}

/** Like `Promise.all`, but no work is left running after a failure. */
export const allDone = async <Result>(work: Promise<Result>[]): Promise<Result[]> =>
  Promise.allSettled(work).then(() => Promise.all(work));
