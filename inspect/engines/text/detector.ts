// What the patterns for personal data and secrets have in common.

/** No pattern needs more than this on either side of where its match starts. */
export const PII_REACH = 512;

export interface PiiMatch {
  type: string;
  score: number;
  start: number;
  end: number;
}

export interface Detector {
  type: string;
  score: number;
  /**
   * Every repeat is bounded, so that a search takes linear time. Where it has a group, the entity is that
   * group, which ends where the match ends: a search is fastest when it starts from a rare character, like the @.
   */
  pattern: RegExp;
  /** How much of the text from `start` counts; 0 refuses the match. */
  accept?(found: string, text: string, start: number): number;
}

export const re = (flags: string, ...parts: string[]) => new RegExp(parts.join(''), `g${flags}`);
export const r = String.raw;

/** Not the middle of a word, a decimal number or a hyphenated id. */
export const NUMBER_START = r`(?<![\w+]|\d[.-]|\w{2}-)`;
export const NUMBER_END = r`(?!\w|[.-]\d)`;

export function detect(detectors: Detector[], text: string): PiiMatch[] {
  const matches: PiiMatch[] = [];
  for (const { type, score, pattern, accept } of detectors) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const found = match[1] ?? match[0];
      const start = pattern.lastIndex - found.length;
      const length = accept ? accept(found, text, start) : found.length;
      if (length > 0) matches.push({ type, score, start, end: start + length });
      // A refused match may have swallowed the start of a real one, as a year does before a card number.
      pattern.lastIndex = Math.max(match.index + 1, length > 0 ? start + length : 0);
    }
  }
  return matches;
}

const [CELL_BEFORE, CELL_AFTER] = [/(?:[,;]|[\t|] *|\S {2,})"?$/, /^"?(?:[,;]\S| *[\t|]| {2,}\S)/];
/** A cell in the row below a heading is most likely in another column. */
export const isCellBelow = (between: string, after: string): boolean =>
  /^[^:]*[\r\n]/.test(between) && (CELL_BEFORE.test(between) || CELL_AFTER.test(after));
