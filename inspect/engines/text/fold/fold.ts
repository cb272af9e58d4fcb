import { CHARACTERS, ESCAPES, FORM_SPACES, type Rule, UNUSUAL_CHARACTER } from './rules';

/** A URL in a JSON string in a log has three. */
const ESCAPE_LAYERS = 3;

/** How many of the ascending values are at most `limit`. */
function countUpTo(values: number[], limit: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((values[middle] as number) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The way back from a rewritten text. Between its anchors, both texts run in step. */
export class OffsetMap {
  constructor(
    /** Ascending positions in the rewritten text. */
    readonly anchors: number[] = [],
    /** In the text before: where the character that ends at each anchor ends, and where the next one starts. */
    readonly ends: number[] = [],
    readonly starts: number[] = [],
  ) {}

  add(anchor: number, end: number, start: number): void {
    if (this.anchors.at(-1) === anchor) this.starts[this.starts.length - 1] = start;
    else {
      this.anchors.push(anchor);
      this.ends.push(end);
      this.starts.push(start);
    }
  }

  start(position: number): number {
    const last = countUpTo(this.anchors, position) - 1;
    return last < 0 ? position : (this.starts[last] as number) + position - (this.anchors[last] as number);
  }

  end(position: number): number {
    const last = countUpTo(this.anchors, position) - 1;
    return this.anchors[last] === position ? (this.ends[last] as number) : this.start(position);
  }
}

/** A text as it reads. Its positions are UTF-16 units, and lead back to code points of the text as it was written. */
export class Folded {
  /** The last rewriting first. */
  private readonly maps: OffsetMap[] = [];
  readonly writtenLength: number;

  constructor(public text: string) {
    const codePoints = new OffsetMap();
    let pairs = 0;
    for (const { index } of text.matchAll(/[\udc00-\udfff]/g))
      codePoints.add(index + 1, index - pairs, index - pairs++);
    if (pairs > 0) this.maps.push(codePoints);
    this.writtenLength = text.length - pairs;

    if (text.includes('=') && text.includes('+')) this.rewrite(FORM_SPACES);
    this.foldCharacters();
    for (let layer = 0; layer < ESCAPE_LAYERS && this.rewrite(ESCAPES); layer++) this.foldCharacters();
  }

  get isAsWritten(): boolean {
    return this.maps.length === 0;
  }

  start(position: number): number {
    return this.maps.reduce((at, map) => map.start(at), position);
  }

  end(position: number): number {
    return this.maps.reduce((at, map) => map.end(at), position);
  }

  private foldCharacters(): void {
    if (UNUSUAL_CHARACTER.test(this.text)) this.rewrite(CHARACTERS);
  }

  /** Returns whether anything changed. */
  private rewrite({ pattern, read }: Rule): boolean {
    const map = new OffsetMap();
    let [rewritten, copied] = ['', 0];
    pattern.lastIndex = 0;
    for (let match = pattern.exec(this.text); match; match = pattern.exec(this.text)) {
      const reading = read(match);
      if (reading === undefined || reading === match[0]) continue;
      rewritten += this.text.slice(copied, match.index) + reading;
      copied = match.index + match[0].length;
      if (reading.length !== match[0].length)
        map.add(rewritten.length, reading ? copied : match.index, copied);
    }
    if (copied === 0) return false;
    // An escape can spell half a character, which AWS refuses.
    this.text = (rewritten + this.text.slice(copied)).toWellFormed();
    if (map.anchors.length > 0) this.maps.unshift(map);
    return true;
  }
}
