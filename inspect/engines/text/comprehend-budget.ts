import type { Passage, TextReading } from './types';

const UNIT_CHARACTERS = 100;
export const MIN_BILLED_CHARACTERS = 3 * UNIT_CHARACTERS;

/** Comprehend takes 100,000 bytes, but an answer about that much might not fit the store of paid answers. */
const PII_BYTES = 20_000;
const SENTIMENT_BYTES = 5000;
/** What a call takes of the remaining budget when the whole text does not fit. The rest is for the calls after it. */
const PARTIAL_SHARE = 0.7;

export type Call = 'toxicity' | 'pii' | 'sentiment';

export interface Excerpt {
  text: string;
  passages: Passage[];
}

export const charactersIn = (text: string): number => [...text].length;

/** The minimum is counted for each segment or document of a request, which is the most that AWS could bill. */
export function billedCharacters(texts: string[]): number {
  const billed = (text: string) => Math.ceil(charactersIn(text) / UNIT_CHARACTERS) * UNIT_CHARACTERS;
  return texts.reduce((sum, text) => sum + Math.max(MIN_BILLED_CHARACTERS, billed(text)), 0);
}

/** Neighbouring passages go together, which costs less and keeps a name or an address whole. */
export function joinNeighbours(passages: Passage[], maxBytes: number): Excerpt[] {
  const excerpts: Excerpt[] = [];
  for (const passage of passages.toSorted((a, b) => a.index - b.index)) {
    const last = excerpts.at(-1);
    const before = last?.passages.at(-1);
    const isNeighbour = before?.index === passage.index - 1 && before.source === passage.source;
    if (last && isNeighbour && Buffer.byteLength(last.text) + Buffer.byteLength(passage.text) <= maxBytes) {
      last.text += passage.text;
      last.passages.push(passage);
    } else excerpts.push({ text: passage.text, passages: [passage] });
  }
  return excerpts;
}

const EXCERPTS: Record<Call, (passages: Passage[]) => Excerpt[]> = {
  toxicity: (passages) =>
    passages
      .filter(({ hasEnglish }) => hasEnglish)
      .map((passage) => ({
        text: (passage.lead + passage.text).replaceAll('\r\n', '\n'),
        passages: [passage],
      })),
  pii: (passages) => joinNeighbours(passages, PII_BYTES),
  sentiment: (passages) => joinNeighbours(passages, SENTIMENT_BYTES),
};

const excerptsFor = (call: Call, passages: Passage[]) =>
  EXCERPTS[call](passages).filter(({ text }) => text.trim() !== '');
const costOf = (excerpts: Excerpt[]) => billedCharacters(excerpts.map(({ text }) => text));

export interface Purchase {
  excerpts: Excerpt[];
  /** Those of the excerpts, and the blank ones that need no call. */
  passages: Passage[];
  isWhole: boolean;
  billed: number;
}

/** All of the text if `budget` covers it, and otherwise the passages that rank highest for this call. */
export function planCall(call: Call, reading: TextReading, budget: number): Purchase {
  const ranked = reading.ranked[call];
  const all = excerptsFor(call, ranked);
  if (ranked.length === reading.passageCount && costOf(all) <= budget)
    return { excerpts: all, passages: ranked, isWhole: true, billed: costOf(all) };

  const share = call === 'sentiment' ? budget : budget * PARTIAL_SHARE;
  const chosen: Passage[] = [];
  let spent = 0;
  for (const passage of ranked) {
    const cost = costOf(excerptsFor(call, [passage]));
    if (cost === 0) continue;
    if (spent + cost > (chosen.length === 0 ? budget : share)) break;
    chosen.push(passage);
    spent += cost;
  }
  const excerpts = excerptsFor(call, chosen);
  return { excerpts, passages: chosen, isWhole: false, billed: costOf(excerpts) };
}
