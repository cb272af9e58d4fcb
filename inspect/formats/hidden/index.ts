// Finds the files that lie inside a file which starts as something else.

export type WholeSpan = Span & { end: number };

export interface Search {
  /** Whether to look for files that are made of words too. */
  findsTextual: boolean;
  /** The kinds that the carrier's own reader accounts for. */
  claimed: readonly string[];
}

/** A span that lies within another is reached by opening that. */
function outermost(spans: WholeSpan[]): WholeSpan[] {
  const kept: WholeSpan[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end))
    if (span.end > (kept.at(-1)?.end ?? 0)) kept.push(span);
  return kept;
}

/** The spans of the files at these magic numbers, which are in order. */
async function spansAt(carrier: Carrier, magics: [FileStart, number][]): Promise<WholeSpan[]> {
  const spans: WholeSpan[] = [];
  const last = new Map<string, { span: WholeSpan; hasEnd: boolean }>();
  for (const [{ kind, spanAt }, at] of magics) {
    const previous = last.get(kind);
    if (previous?.hasEnd && at < previous.span.end) continue;
    const found = await spanAt(carrier, at);
    if (!found || found.start < 0) continue;
    const span = { ...found, end: Math.min(found.end ?? Infinity, carrier.sizeBytes) };
    if (previous && !previous.hasEnd) previous.span.end = span.start;
    last.set(kind, { span, hasEnd: found.end !== undefined });
    // What starts the carrier would be the carrier again, at every level.
    if (span.start > 0 || span.prefix) spans.push(span);
  }
  return outermost(spans);
}

/** Both lists are in order. */
function outside(spans: WholeSpan[], magics: [FileStart, number][]): [FileStart, number][] {
  let next = 0;
  return magics.filter(([, at]) => {
    while (at >= (spans[next]?.end ?? Infinity)) next++;
    return at < (spans[next]?.start ?? Infinity);
  });
}

export async function findHiddenFiles(
  { path, sizeBytes }: Pick<PartFile, 'path' | 'sizeBytes'>,
  { findsTextual, claimed }: Search,
): Promise<WholeSpan[]> {
  const starts = FILE_STARTS.filter(({ kind, isTextual }) => (findsTextual || !isTextual) && !claimed.includes(kind));
  const magics = findMagics({ path, sizeBytes }, new Set(starts));
  if (magics.length === 0) return [];
  const descriptor = openSync(path, 'r');
  try {
    const carrier = new Carrier(path, sizeBytes, descriptor);
    // A file whose ends are sure comes first, so that no guess runs on from inside it.
    const sure = await spansAt(carrier, magics.filter(([{ isSure }]) => isSure));
    const guesses = await spansAt(carrier, outside(sure, magics.filter(([{ isSure }]) => !isSure)));
    return outermost([...sure, ...guesses]);
  } finally {
    closeSync(descriptor);
  }
}
