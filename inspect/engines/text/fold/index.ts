// Folds a text once, before any pattern or model reads it.
import { Folded, OffsetMap } from './fold';

const BLOCK_UNITS = 64 * 1024;
const CUT_REACH = 4096;

/** After a blank, or else before what may start an escape, so that none is cut in two. */
function cutOf(block: string): number {
  const from = block.length - CUT_REACH;
  const tail = block.slice(from);
  const blank = Math.max(tail.lastIndexOf(' '), tail.lastIndexOf('\n'));
  if (blank >= 0) return from + blank + 1;
  const mark = /[^\\]\\+[^\\]{0,12}$|.[%&\u001b][^%&\u001b]{0,12}$|.[\ud800-\udbff]$/.exec(tail.slice(-64));
  return mark ? block.length - mark[0].length + 1 : block.length;
}

interface Piece {
  folded: Folded;
  /** Where it starts: in units of the whole folded text, and in code points of the written one. */
  at: number;
  writtenAt: number;
}

/** It works in fixed blocks, so how the text arrives changes nothing. */
export class TextFolder {
  /** In code points. */
  writtenLength = 0;
  unitsWritten = 0;
  private length = 0;
  private pending = '';
  private pieces: Piece[] = [];

  /** Returns as much of the folded text as is now known. */
  write(text: string): string {
    this.pending += text;
    this.unitsWritten += text.length;
    let folded = '';
    while (this.pending.length >= BLOCK_UNITS) folded += this.take(cutOf(this.pending.slice(0, BLOCK_UNITS)));
    return folded;
  }

  end(): string {
    return this.take(this.pending.length);
  }

  /** No position before this one will be asked for. */
  forget(position: number): void {
    this.pieces = this.pieces.filter(({ at, folded }) => at + folded.text.length >= position);
  }

  /** Where a stretch of the folded text was written. */
  written(start: number, end: number): { beginOffset: number; endOffset: number } {
    return { beginOffset: this.startOf(start), endOffset: this.endOf(end) };
  }

  startOf(position: number): number {
    const { folded, at, writtenAt } = this.pieces.findLast((piece) => piece.at <= position) as Piece;
    return writtenAt + folded.start(position - at);
  }

  /** The map of one stretch, with positions that count from its start. Undefined where it is as written. */
  mapOf(start: number, end: number): OffsetMap | undefined {
    if (this.pieces.every(({ folded }) => folded.isAsWritten)) return undefined;
    const [map, origin] = [new OffsetMap(), this.startOf(start)];
    for (let at = 1; at <= end - start; at++) {
      const [before, after] = [this.endOf(start + at) - origin, this.startOf(start + at) - origin];
      if (before !== map.start(at) || after !== before) map.add(at, before, after);
    }
    return map.anchors.length > 0 ? map : undefined;
  }

  private endOf(position: number): number {
    const { folded, at, writtenAt } = this.pieces.findLast((piece) => piece.at < position) as Piece;
    return writtenAt + folded.end(position - at);
  }

  private take(length: number): string {
    const folded = new Folded(this.pending.slice(0, length));
    this.pending = this.pending.slice(length);
    // Of pieces that fold to nothing, only the last is needed.
    if (this.pieces.at(-1)?.folded.text === '') this.pieces.pop();
    this.pieces.push({ folded, at: this.length, writtenAt: this.writtenLength });
    this.length += folded.text.length;
    this.writtenLength += folded.writtenLength;
    return folded.text;
  }
}
