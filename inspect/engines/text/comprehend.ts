import { isDnsFailure } from '../../../core/aws/dns-errors';
import {
  isCustomType,
  isNationalNumber,
  isSecretType,
  TOXIC_LABELS,
} from '../../../core/contract/vocabulary';
import type { StoredGap } from '../../../core/report/gaps';
import type { Telemetry } from '../../telemetry';
import { allStored } from '../paid-call';
import { roundScore } from '../scores';
import { type Call, charactersIn, type Excerpt, MIN_BILLED_CHARACTERS, planCall } from './comprehend-budget';
import type { ComprehendCalls, SegmentToxicity } from './comprehend-calls';
import { isNotOffered } from './comprehend-refusals';
import type { Entity, Passage, Pii, TextJudgement, TextReading, Toxicity } from './types';

/** The SDK's types allow more languages than the service does. */
const LANGUAGES: Record<Call, string[]> = {
  toxicity: ['en'],
  pii: ['en', 'es'],
  sentiment: ['ar', 'de', 'en', 'es', 'fr', 'hi', 'it', 'ja', 'ko', 'pt', 'zh', 'zh-TW'],
};
const TITLES: Record<Call, string> = { toxicity: 'toxicity', pii: 'PII', sentiment: 'sentiment' };
const MIN_LANGUAGE_CHARACTERS = 20;

const startOf = ({ passages }: Excerpt) => passages[0] as Passage;

/** The segments are the answers about these excerpts, in order. */
function toxicFrom(segments: SegmentToxicity[], excerpts: Excerpt[], threshold: number): Toxicity {
  const toxic: Toxicity = { maxScore: 0, flags: [] };
  for (const [index, { Toxicity, Labels }] of segments.entries()) {
    const known = Labels.filter(({ Name }) => TOXIC_LABELS.some((label) => label === Name));
    const [top] = known.sort((a, b) => b.Score - a.Score);
    toxic.maxScore = roundScore(Math.max(toxic.maxScore, Toxicity, top?.Score ?? 0));
    const names = new Set(known.filter(({ Score }) => Score >= threshold).map(({ Name }) => Name));
    // Toxicity is a score of its own, and can pass the threshold when no label does.
    if (Toxicity >= threshold) names.add(top?.Name ?? 'INSULT');
    const start = startOf(excerpts[index] as Excerpt);
    for (const label of TOXIC_LABELS)
      if (names.has(label)) toxic.flags.push({ source: start.source, index: start.index, label });
  }
  return toxic;
}

const overlap = (a: Entity, b: Entity) =>
  a.source === b.source && a.beginOffset < b.endOffset && b.beginOffset < a.endOffset;
/** A key that Comprehend takes for a password, or a BSN for a phone number, is still what a policy may block. */
const replaces = (bought: Entity, own: Entity) =>
  overlap(bought, own) &&
  (bought.type === own.type || ![isSecretType, isNationalNumber, isCustomType].some((is) => is(own.type)));
const placeOf = ({ source, beginOffset }: Entity) => `${source} ${beginOffset}`;

/** Comprehend's entities, and the built-in ones that none of them replaces. */
async function mergedPii(
  calls: ComprehendCalls,
  excerpts: Excerpt[],
  language: string,
  builtin: Pii,
): Promise<Pii> {
  const bought: Entity[] = [];
  const doubles = new Map<string, Entity>();
  for (const excerpt of excerpts) {
    const entities = await calls.pii(excerpt, language);
    bought.push(...entities);
    // One that began in the passage before can reach into this excerpt.
    for (const own of [...builtin.entities, ...excerpt.passages.flatMap((passage) => passage.entities)]) {
      if (entities.some((entity) => replaces(entity, own))) doubles.set(placeOf(own), own);
    }
  }
  const kept = builtin.entities.filter((entity) => !doubles.has(placeOf(entity)));
  const counted = (entities: Entity[], count: number) =>
    entities.map(({ source, type }) => ({ source, type, count, isBought: count > 0 }));
  return {
    entities: [...kept, ...bought].sort((a, b) => a.source - b.source || a.beginOffset - b.beginOffset),
    counts: [...builtin.counts, ...counted([...doubles.values()], -1), ...counted(bought, 1)],
  };
}

/** How far one of Comprehend's calls got. */
export interface Reach {
  /** Those that it read in their own language. */
  passages: Passage[];
  /** Why it did not read the others. */
  shortfall: Pick<StoredGap, 'reason' | 'transient'>;
}

export interface Refinement extends Pick<TextJudgement, 'sentiment'> {
  /** Of the passages that Comprehend judged. */
  toxic: Toxicity;
  pii: Pii;
  reach: Partial<Record<Call, Reach>>;
  notes: string[];
  charactersSent: number;
}

interface Spending {
  budgetCharacters: number;
  threshold: number;
  /** A request that names a type which only Comprehend finds has the budget go to that first. */
  isPiiFirst: boolean;
  telemetry: Telemetry;
}

/** Spends the budget on Comprehend. Where a call is not made, the built-in result stands. */
export async function refineWithComprehend(
  calls: ComprehendCalls,
  reading: TextReading,
  own: Refinement,
  { budgetCharacters, threshold, isPiiFirst, telemetry }: Spending,
): Promise<Refinement> {
  const reach: Refinement['reach'] = {};
  const notes: Partial<Record<Call, string>> = {};
  let budget = budgetCharacters;
  let charactersSent = 0;
  let language = 'en';

  // The language that matters is that of the passage most likely to be toxic.
  const suspect = reading.ranked.toxicity.find(({ text }) => text.trim() !== '')?.text ?? '';
  const sample = [...suspect.trim()].slice(0, MIN_BILLED_CHARACTERS).join('');
  if (charactersIn(sample) >= MIN_LANGUAGE_CHARACTERS && budget >= 2 * MIN_BILLED_CHARACTERS) {
    budget -= MIN_BILLED_CHARACTERS;
    try {
      const languages = await calls.languages(sample);
      charactersSent += charactersIn(sample);
      // Logs and tables have no clear language, and the words in them are mostly English.
      language = languages.find(({ Score }) => Score >= 0.8)?.LanguageCode ?? 'en';
    } catch (error) {
      if (!isNotOffered(error)) throw error;
    }
  }

  async function buy<Result>(call: Call, builtin: Result, send: (excerpts: Excerpt[]) => Promise<Result>) {
    const useBuiltin = (why: string, shortfall: Reach['shortfall']) => {
      notes[call] = `The ${TITLES[call]} result is the built-in engine's: ${why}.`;
      reach[call] = { passages: [], shortfall };
      return builtin;
    };
    const fallBack = (where: string, shortfall: Reach['shortfall']) => {
      telemetry.recordMetric('ComprehendFallbacks');
      return useBuiltin(`Comprehend does not offer it ${where}`, shortfall);
    };
    if (!LANGUAGES[call].includes(language))
      return fallBack(`for the language "${language}"`, { reason: 'unsupported_language' });
    const { excerpts, passages, isWhole, billed } = planCall(call, reading, budget);
    if (excerpts.length === 0 && !isWhole)
      return useBuiltin('the Comprehend budget did not reach it', { reason: 'budget' });
    budget -= billed;
    try {
      const result = excerpts.length > 0 ? await send(excerpts) : builtin;
      const sent = excerpts.reduce((sum, { text }) => sum + charactersIn(text), 0);
      charactersSent += sent;
      if (!isWhole)
        notes[call] = `For ${TITLES[call]}, Comprehend read ${sent} characters chosen by the built-in pass.`;
      reach[call] = {
        passages: passages.filter((passage) => (passage.language ?? language) === language),
        shortfall: { reason: isWhole ? 'unsupported_language' : 'budget' },
      };
      return result;
    } catch (error) {
      if (!isNotOffered(error)) throw error;
      // A region with no Comprehend host looks just like a DNS failure that will pass.
      return isDnsFailure(error)
        ? fallBack('in this region, or its host name did not resolve', {
            reason: 'engine_unavailable',
            transient: 'outage',
          })
        : fallBack('in this region or account', { reason: 'engine_unavailable' });
    }
  }

  const texts = (excerpts: Excerpt[]) => excerpts.map(({ text }) => text);
  const buyPii = () => buy('pii', own.pii, (excerpts) => mergedPii(calls, excerpts, language, own.pii));
  // Each takes its part of the budget before its first wait, so the order here is the order of priority.
  const firstPii = isPiiFirst ? buyPii() : undefined;
  const [toxic, pii, sentiment] = await allStored([
    buy('toxicity', own.toxic, async (excerpts) =>
      toxicFrom(await calls.toxicity(texts(excerpts)), excerpts, threshold),
    ),
    firstPii ?? buyPii(),
    buy('sentiment', own.sentiment, (excerpts) => calls.sentiment(texts(excerpts), language)),
  ]);
  return {
    toxic,
    pii,
    sentiment,
    reach,
    charactersSent,
    notes: [notes.toxicity, notes.pii, notes.sentiment].filter((note) => note !== undefined),
  };
}
