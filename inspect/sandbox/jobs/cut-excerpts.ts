import { readFileSync, rmSync } from 'node:fs';
import type { PreviewPart } from '../../../core/contract/review';
import { LEFT_OUT } from '../../engines/text/seen-text';
import { PREVIEW_LIMITS } from '../../preview/limits';
import type { Jobs } from '../protocol';

/** In code points. A finding is shown with this much on either side, and a text without one from its start. */
const CONTEXT = 300;
const START = 3000;

/** Offsets count code points. This walks the text once, for offsets that never fall. */
function reader(text: string): (from: number, to: number) => string {
  let [offset, unit] = [0, 0];
  function seek(target: number): number {
    for (; offset < target && unit < text.length; offset++)
      unit += (text.codePointAt(unit) ?? 0) > 0xffff ? 2 : 1;
    return unit;
  }
  return (from, to) => text.slice(seek(from), seek(to)).replaceAll(LEFT_OUT, '');
}

/** The text around its findings, with an ellipsis for what is left out. */
export const cutExcerpts: Jobs['cutExcerpts'] = async ({ path, places }) => {
  const text = readFileSync(path, 'utf8');
  rmSync(path);
  const pieces: PreviewPart['text'] = [];
  const read = reader(text);
  let [at, room] = [0, PREVIEW_LIMITS.characters as number];
  function show(to: number, finding: string | null = null): void {
    const end = Math.max(at, Math.min(to, at + room));
    const piece = read(at, end);
    if (piece) pieces.push({ text: piece, finding });
    [at, room] = [end, room - (end - at)];
  }
  const elide = () => pieces.push({ text: ' … ', finding: null });

  for (const { type, beginOffset, endOffset } of places.sort((a, b) => a.beginOffset - b.beginOffset)) {
    if (room <= 2 * CONTEXT) break;
    if (beginOffset - at > 2 * CONTEXT) {
      if (at > 0) show(at + CONTEXT);
      elide();
      at = beginOffset - CONTEXT;
    }
    show(beginOffset);
    show(endOffset, type);
  }
  show(Math.max(at + CONTEXT, START));
  if (read(at, at + 100).trim()) elide();
  return pieces.some((piece) => piece.text.trim()) ? pieces : [];
};
