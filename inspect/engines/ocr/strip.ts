import { type Bitmap, quantile } from './bitmap';

/** Where a row of letters lies. For one that runs down the picture, `along` is y and `across` is x. */
export interface Strip {
  isVertical: boolean;
  isLight: boolean;
  /** Where it starts and ends, along its direction. */
  start: number;
  end: number;
  /** Its middle lies at `offset + slope * along`. */
  offset: number;
  slope: number;
  /** The height of its taller letters. */
  size: number;
}

/** Paths beside the middle of a strip, in letter heights. */
const THROUGH_LETTERS = [-0.25, 0, 0.25];
/** The least share of its square in which one digit differs from another. */
const CHANGED_LETTER = 0.03;
const PAST_LETTERS = [0.65, 0.8, 1];

/** Undefined beyond the picture's edge. */
function indexOf({ isVertical }: Strip, along: number, across: number, { width, height }: Bitmap) {
  const x = Math.floor(isVertical ? across : along);
  const y = Math.floor(isVertical ? along : across);
  return x >= 0 && x < width && y >= 0 && y < height ? y * width + x : undefined;
}

/** Visits a stretch of the strip, to `beside` letter heights on either side of its middle. */
export function forEachPixel(
  strip: Strip,
  { from, to, beside }: { from: number; to: number; beside: number },
  bitmap: Bitmap,
  visit: (index: number) => void,
): void {
  for (let along = from; along < to; along++) {
    const middle = strip.offset + strip.slope * along;
    for (let across = middle - beside * strip.size; across <= middle + beside * strip.size; across++) {
      const index = indexOf(strip, along, across, bitmap);
      if (index !== undefined) visit(index);
    }
  }
}

function sample(strip: Strip, asides: number[], bitmap: Bitmap): number[] {
  const { start, end, offset, slope, size } = strip;
  const values: number[] = [];
  for (let along = start; along < end; along += Math.max(1, size / 12)) {
    for (const aside of asides) {
      const index = indexOf(strip, along, offset + slope * along + aside * size, bitmap);
      if (index !== undefined) values.push(bitmap.pixels[index] as number);
    }
  }
  return values;
}

export const mark = (strip: Strip, mask: Bitmap): void =>
  forEachPixel(strip, { beside: 0.5, from: strip.start, to: strip.end }, mask, (index) => {
    mask.pixels[index] = 1;
  });

/** How much of the strip lies on pixels of the mask that are not zero. */
export function shareMarked(strip: Strip, mask: Bitmap): number {
  const values = sample(strip, THROUGH_LETTERS, mask);
  return values.filter(Boolean).length / Math.max(1, values.length);
}

/** A grey value as it would be if the ink were dark. */
export const toneOf = (value: number, isLight: boolean): number => (isLight ? 255 - value : value);

export function inkAndPaper(strip: Strip, bitmap: Bitmap) {
  const tones = sample(strip, THROUGH_LETTERS, bitmap).map((value) => toneOf(value, strip.isLight));
  return { tones, ink: quantile(tones, 0.03), paper: quantile(tones, 0.85) };
}

/** Print has ink of one tone, or a ground that is even compared with its ink. Leaves and gravel have neither. */
export function tonesOf(strip: Strip, bitmap: Bitmap) {
  const { tones, ink, paper } = inkAndPaper(strip, bitmap);
  const contrast = paper - ink;
  const isPaper = (value: number) => Math.abs(toneOf(value, strip.isLight) - paper) < contrast / 4;
  const paperShare = (aside: number) => {
    const values = sample(strip, [aside], bitmap);
    return values.length > 0 ? values.filter(isPaper).length / values.length : 1;
  };
  const sides = [-1, 1].map((side) => Math.max(...PAST_LETTERS.map((aside) => paperShare(side * aside))));
  const inked = tones.filter((tone) => tone < ink + contrast / 2);
  return { contrast, evenness: Math.min(...sides), isInkFlat: quantile(inked, 0.5) - ink < contrast / 12 };
}

/** Whether no letter of the strip has changed since the earlier picture. */
export function hasSameInk(strip: Strip, bitmap: Bitmap, earlier: Bitmap): boolean {
  const { ink, paper } = inkAndPaper(strip, bitmap);
  const isInk = ({ pixels }: Bitmap, index: number) =>
    toneOf(pixels[index] as number, strip.isLight) < ink + (paper - ink) / 4;
  for (let from = strip.start; from < strip.end; from += strip.size / 2) {
    let changed = 0;
    forEachPixel(strip, { from, to: from + strip.size, beside: 0.5 }, bitmap, (index) => {
      if (isInk(bitmap, index) !== isInk(earlier, index)) changed++;
    });
    if (changed > CHANGED_LETTER * strip.size ** 2) return false;
  }
  return true;
}
