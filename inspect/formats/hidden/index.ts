// Finds the files that lie inside a file which starts as something else.

import { OverBudget } from '../../failure';
import { streamRange } from '../byte-ranges';
import type { PartFile } from '../format';
import { Carrier, type Span } from './carrier';
import { decodeRun, ENCODED_STARTS } from './encoded-runs';
import { type Magic, MagicFinder } from './find-magics';
import { BINARY_STARTS, TEXTUAL_STARTS } from './starts';

export type WholeSpan = Span & { end: number };

/** A `text` can hold encoded files. No program shows `media` as text, so a page or a script in those is in hiding. */
const STARTS = {
  data: BINARY_STARTS,
  text: [...BINARY_STARTS, ...ENCODED_STARTS],
  media: [...BINARY_STARTS, ...TEXTUAL_STARTS],
};
/** Each costs a run of an unpacker, and takes a stranger a dozen bytes. */
const MAX_GUESSES = 500;
const finders = new Map<string, MagicFinder>();

export interface Search {
  within: keyof typeof STARTS;
  /** The kinds that the carrier's own reader accounts for. */
  claimed: readonly string[];
}

function finderFor({ within, claimed }: Search): MagicFinder {
  const key = [within, ...claimed].join();
  if (!finders.has(key))
    finders.set(key, new MagicFinder(STARTS[within].filter(({ kind }) => !claimed.includes(kind))));
  return finders.get(key) as MagicFinder;
}

/** A span that lies within another is reached by opening that. */
function outermost(spans: WholeSpan[]): WholeSpan[] {
  const kept: WholeSpan[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end))
    if (span.end > (kept.at(-1)?.end ?? 0)) kept.push(span);
  return kept;
}

/** The spans of the files at these magic numbers, which are in order. */
async function spansAt(carrier: Carrier, magics: Magic[]): Promise<WholeSpan[]> {
  const spans: WholeSpan[] = [];
  const last = new Map<string, { span: WholeSpan; hasEnd: boolean }>();
  for (const [{ kind, spanAt }, at] of magics) {
    const previous = last.get(kind);
    if (previous?.hasEnd && at < previous.span.end) continue;
    const found = await spanAt(carrier, at);
    if (!found || found.start < 0 || found.end === found.start) continue;
    const span = { ...found, end: Math.min(found.end ?? Infinity, carrier.sizeBytes) };
    if (previous && !previous.hasEnd) previous.span.end = span.start;
    last.set(kind, { span, hasEnd: found.end !== undefined });
    // What starts the carrier would be the carrier again, at every level.
    if (span.start > 0 || span.prefix || span.encoding) spans.push(span);
  }
  return outermost(spans);
}

/** Both lists are in order. */
function outside(spans: WholeSpan[], magics: Magic[]): Magic[] {
  let next = 0;
  return magics.filter(([, at]) => {
    while (at >= (spans[next]?.end ?? Infinity)) next++;
    return at < (spans[next]?.start ?? Infinity);
  });
}

export async function findHiddenFiles(
  file: Pick<PartFile, 'path' | 'sizeBytes'>,
  search: Search,
): Promise<WholeSpan[]> {
  const magics = finderFor(search).find(file);
  if (magics.length === 0) return [];
  return Carrier.open(file, async (carrier) => {
    // A file whose ends are sure comes first, so that no guess runs on from inside it.
    const sure = await spansAt(
      carrier,
      magics.filter(([{ isSure }]) => isSure),
    );
    const guesses = await spansAt(
      carrier,
      outside(
        sure,
        magics.filter(([{ isSure }]) => !isSure),
      ),
    );
    if (guesses.filter(({ encoding }) => !encoding).length > MAX_GUESSES) throw new OverBudget();
    return outermost([...sure, ...guesses]);
  });
}

export async function* bytesOf(
  carrier: Carrier,
  { prefix = '', start, end, encoding }: WholeSpan,
): AsyncIterable<Buffer> {
  yield Buffer.from(prefix);
  yield* encoding ? decodeRun(carrier, start, encoding) : streamRange(carrier.path, start, end);
}
