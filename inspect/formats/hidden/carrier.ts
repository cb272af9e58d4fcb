import { closeSync, openSync, readSync } from 'node:fs';
import { KB, MB } from '../../../core/contract/limits';
import type { PartFile } from '../format';

export const ENCODINGS = ['base64', 'hex', 'uuencode'] as const;

export interface Span {
  start: number;
  /** Without one, it runs to the next file of its kind, or to the carrier's end. */
  end?: number;
  /** Nothing shows that its bytes lie in one piece, so damage in it may be the cut's doing. */
  isGuess?: boolean;
  /** What its reader needs before it. */
  prefix?: string;
  declaredType?: string;
  encoding?: (typeof ENCODINGS)[number];
  name?: string;
}

const NOT_TEXT = /[^\t\n\f\r -\xff]/;

/** A file that is searched for other files. */
export class Carrier {
  private readonly answers = new Map<RegExp, boolean>();

  private constructor(
    readonly path: string,
    readonly sizeBytes: number,
    private readonly descriptor: number,
  ) {}

  static async open<Result>(
    { path, sizeBytes }: Pick<PartFile, 'path' | 'sizeBytes'>,
    use: (carrier: Carrier) => Promise<Result>,
  ): Promise<Result> {
    const descriptor = openSync(path, 'r');
    return use(new Carrier(path, sizeBytes, descriptor)).finally(() => closeSync(descriptor));
  }

  /** Zeros stand in for whatever lies outside the file. */
  read(position: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    const before = Math.min(length, Math.max(0, -position));
    if (position < this.sizeBytes)
      readSync(this.descriptor, bytes, before, length - before, Math.max(0, position));
    return bytes;
  }

  text(position: number, length: number): string {
    return this.read(position, length).toString('latin1');
  }

  /** For a pattern of a few characters. Each is searched for once. */
  matches(pattern: RegExp): boolean {
    let isFound = this.answers.get(pattern);
    if (isFound !== undefined) return isFound;
    isFound = false;
    for (let from = 0; from < this.sizeBytes && !isFound; from += MB)
      isFound = pattern.test(this.text(from, Math.min(MB + KB, this.sizeBytes - from)));
    this.answers.set(pattern, isFound);
    return isFound;
  }

  /** Where the first control character from `start` on stands. */
  endOfText(start: number): number {
    for (let from = start; ; from += 4 * KB) {
      const at = this.text(from, 4 * KB).search(NOT_TEXT);
      if (at >= 0) return from + at;
    }
  }
}
