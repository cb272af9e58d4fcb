// Tells the typed text that a page shows from that which it does not, by drawing the page with it and without.
import type { Area, TextWriter } from '../format';
import { overlapOf, place, sizeOf } from './areas';
import type { Page } from './document';
import { areaPicture, drawArea } from './draw';
import { pageArea, surveyPage, viewMatrix } from './survey';
import { tidied } from './typed-text';

/** Of 255, in any colour. */
const LEAST_CONTRAST = 16;
/** The height of a line in a font of 1.5 points. */
const LEAST_POINTS = 1.75;
/** A dot or a thin stroke can miss every pixel, and a word cannot. */
const LEAST_LETTERS = 4;
const MAX_PIXELS = 4e6;
const LETTER = /[\p{L}\p{N}]/u;

interface Character {
  text: string;
  area: Area;
  /** Undefined for a space or a sign, which goes with its neighbours. */
  isSeen?: boolean;
}

function charactersOf(open: Page): Character[] {
  const { pdfium, page } = open;
  const { api } = pdfium;
  const [textPage, toView, box] = [api.FPDFText_LoadPage(page), viewMatrix(open), pdfium.allocate(16)];
  const characters = Array.from({ length: Math.max(0, api.FPDFText_CountChars(textPage)) }, (_, index) => {
    const code = api.FPDFText_GetUnicode(textPage, index);
    api.FPDFText_GetLooseCharBox(textPage, index, box);
    const corners = [...new Float32Array(pdfium.heap.buffer, box, 4)];
    // PDFium has another mark for a hyphen here than in its text.
    return {
      text: code === 2 ? '\ufffe' : String.fromCodePoint(Math.min(code, 0x10ffff)),
      area: place(corners, toView),
    };
  });
  pdfium.free(box);
  api.FPDFText_ClosePage(textPage);
  return characters;
}

function markSeen(open: Page, characters: Character[], texts: number[]): void {
  const drawing = { area: pageArea(open), pixelsPerPoint: 1, maxPixels: MAX_PIXELS };
  const setActive = (isActive: boolean) => {
    for (const object of texts) open.pdfium.api.FPDFPageObj_SetIsActive(object, isActive);
  };
  const { pixels, raw } = drawArea(open, drawing);
  setActive(false);
  const bare = drawArea(open, drawing).pixels;
  setActive(true);
  const scale = raw.width / drawing.area.right;

  function differs(area: Area): boolean {
    const { left, top, right, bottom } = overlapOf(area, drawing.area);
    if (right < left || bottom < top) return false;
    const [from, to] = [Math.floor(left * scale), Math.min(raw.width, Math.floor(right * scale) + 1)];
    for (let y = Math.floor(top * scale); y <= bottom * scale && y < raw.height; y++)
      for (let at = 4 * (y * raw.width + from); at < 4 * (y * raw.width + to); at++)
        if (Math.abs((pixels[at] as number) - (bare[at] as number)) >= LEAST_CONTRAST) return true;
    return false;
  }
  for (const character of characters) {
    const { left, top, right, bottom } = character.area;
    if (LETTER.test(character.text))
      character.isSeen = Math.max(right - left, bottom - top) >= LEAST_POINTS && differs(character.area);
  }
}

/** From an unseen letter to the last before a seen one. */
function unseenRuns(characters: Character[]): Character[][] {
  const runs: Character[][] = [];
  let start = 0;
  for (let at = 0; at <= characters.length; at++) {
    if (at < characters.length && !characters[at]?.isSeen) continue;
    const run = characters.slice(start, at);
    start = at + 1;
    if (run.filter(({ isSeen }) => isSeen === false).length < LEAST_LETTERS) continue;
    const last = run.findLastIndex(({ isSeen }) => isSeen === false);
    const end = run.findIndex(({ text }, index) => index > last && /\s/.test(text));
    runs.push(
      run.slice(
        run.findIndex(({ isSeen }) => isSeen === false),
        end < 0 ? undefined : end,
      ),
    );
  }
  return runs;
}

const textOf = (characters: Character[]) => tidied(characters.map(({ text }) => text).join(''));
const longWords = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];

function linesOf(run: Character[]): Character[][] {
  const lines: Character[][] = [[]];
  for (const character of run) {
    lines.at(-1)?.push(character);
    if (character.text === '\n') lines.push([]);
  }
  return lines;
}

/** Unseen text over a picture is a scan's own layer as far as OCR finds the same words there. */
function withoutLayer(runs: Character[][], shown: string): Character[][] {
  const words = new Set(longWords(shown));
  const shareShown = (text: string) => {
    const own = longWords(text);
    return own.filter((word) => words.has(word)).length / Math.max(1, own.length);
  };
  return runs.flatMap((run) => {
    // Two programs misread a short line in different ways.
    const isLayer = shareShown(textOf(run)) >= 0.5;
    const isPlanted = (line: Character[]) =>
      shareShown(textOf(line)) < 0.4 && (!isLayer || longWords(textOf(line)).length >= 4);
    const planted = linesOf(run).filter(isPlanted).flat();
    return planted.length > 0 ? [planted] : [];
  });
}

/** The page's text in two. What OCR could not compare is unseen, and a gap, but is not noted as hidden. */
export async function splitPageText(open: Page, text: TextWriter): Promise<{ seen: string; unseen: string }> {
  const characters = charactersOf(open);
  const { texts, images } = surveyPage(open);
  if (characters.length > 0) markSeen(open, characters, texts);
  let runs = unseenRuns(characters);
  const visible = pageArea(open);
  const isOverPicture = ({ area }: Character) =>
    images.some((image) => sizeOf(overlapOf(overlapOf(area, image.area), visible)) > 0);
  const overPictures = runs.filter((run) => run.some(isOverPicture));
  let unchecked: Character[][] = [];
  if (overPictures.length > 0) {
    const drawing = { area: visible, pixelsPerPoint: 250 / 72, maxPixels: 6e6 };
    const shown = await text.transcribe(areaPicture(open, drawing));
    runs = runs.filter((run) => !overPictures.includes(run));
    if (shown) runs.push(...withoutLayer(overPictures, shown.join('\n')));
    else unchecked = overPictures;
  }
  for (const run of runs) text.noteHidden(textOf(run));
  const unseen = [...runs, ...unchecked];
  const leftOut = new Set(unseen.flat());
  return {
    seen: textOf(characters.filter((character) => !leftOut.has(character))),
    unseen: unseen.map(textOf).join('\n'),
  };
}
