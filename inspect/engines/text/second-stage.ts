// Has the transformer judge the passages that the fast pass kept.

import type { StoredGap } from '../../../core/report/gaps';
import { Failure, outOfTime } from '../../failure';
import type { CallContext } from '../paid-call';
import { roundScore } from '../scores';
import { isForeign } from './passages';
import { FOREIGN_PASSAGES, SAMPLE_PASSAGES } from './shortlist';
import type { ModelScore, Transformer } from './transformer/protocol';
import { MODEL_LANGUAGES } from './transformer/source';
import type { Passage, PassageScore, TextReading } from './types';

/** A text of no more passages than this is short, and is sent whole. */
const WHOLE_PASSAGES = 32;
const WORST_PASSAGES = 12;
const SPREAD_PASSAGES = 12;
/** More than the model reads in one call. */
const PASSAGES_PER_CALL = 100;

/** In log-odds. Each keeps the precision that docs/accuracy.md reports. */
const LEAST_EVIDENCE = { english: 0.5, other: 0.25 };
const MESSAGE_CHARACTERS = 140;
const MAX_EVIDENCE = 6;

/**
 * The log-odds that make a text of this length toxic. Each sentence is a chance of a false alarm, so the threshold
 * rises, about as fast as keeps 4 KB of a violent novel clean. A plainly abusive paragraph clears its cap.
 */
const evidenceNeeded = (characters: number, least: number): number =>
  Math.min(MAX_EVIDENCE, least + 1.15 * Math.max(0, Math.log(characters / MESSAGE_CHARACTERS)));

/** Of those that Comprehend has not judged: the fast pass's worst, those that it cannot read, and an even spread. */
export function passagesForModel(
  { ranked, passageCount, languages }: TextReading,
  bought: Passage[],
): Passage[] {
  // A message that is too short to tell may be in any language, and Comprehend knows only English.
  const judged = new Set(
    bought.flatMap(({ index, language }) => (language || passageCount > 1 ? index : [])),
  );
  const left = (passages: Passage[]) => passages.filter(({ index }) => !judged.has(index));
  const isShort = passageCount - judged.size <= WHOLE_PASSAGES;
  // A text that is too long has its gap either way, so a sample of it will do.
  const isTooLong =
    languages.filter(isForeign).reduce((sum, { passages }) => sum + passages, 0) > FOREIGN_PASSAGES;
  const chosen = [
    ...left(ranked.toxicity.filter(({ hasEnglish }) => hasEnglish)).slice(0, WORST_PASSAGES),
    ...ranked.foreign.slice(0, isTooLong ? SAMPLE_PASSAGES : undefined),
    ...left(ranked.sentiment).slice(0, isShort ? WHOLE_PASSAGES : SPREAD_PASSAGES),
  ];
  return [...new Map(chosen.map((passage) => [passage.index, passage])).values()];
}

export function outageOf(error: Error, { deadline, telemetry }: CallContext): Failure {
  telemetry.logger.warn('The text model did not answer', { error: error.name });
  if (deadline.aborted) return outOfTime();
  const cause = error.name === 'TooManyRequestsException' ? 'throttling' : 'outage';
  return new Failure('engine_unavailable', 'The text model did not answer.', cause);
}

/** A score for each passage that the model reached in time, or why it did not answer. */
export async function scoreWithModel(
  transformer: Transformer | undefined,
  passages: Passage[],
  { characters, threshold, stopAt }: { characters: number; threshold: number; stopAt: number },
  context: CallContext,
): Promise<PassageScore[] | Failure> {
  if (passages.length === 0) return [];
  if (!transformer) return outageOf(new Error(), context);
  const request = passages.map((passage) => ({
    text: passage.lead + passage.text,
    isEnglish: passage.hasEnglish,
  }));
  const scores: ModelScore[] = [];
  // Each call ends at the model's budget, so that no call is long.
  do {
    const rest = request.slice(scores.length, scores.length + PASSAGES_PER_CALL);
    const reply = await transformer({ passages: rest }, context.deadline).catch((error: Error) =>
      outageOf(error, context),
    );
    if (reply instanceof Failure) return reply;
    if (reply.passages.length === 0) break;
    scores.push(...reply.passages);
  } while (scores.length < request.length && Date.now() < stopAt);
  return scores.map(({ logOdds, labels }, at) => {
    const { index, source, language } = passages[at] as Passage;
    const least = isForeign({ language }) ? LEAST_EVIDENCE.other : LEAST_EVIDENCE.english;
    const score = roundScore(1 / (1 + Math.exp(evidenceNeeded(characters, least) - logOdds)));
    return { index, source, language, score, labels: score >= threshold ? labels : [] };
  });
}

/**
 * The fast pass knows only English, so what the model did not read of another language has not been judged.
 * `read` is undefined where no model is in use.
 */
export function languageGaps({ languages }: TextReading, read: PassageScore[] | Failure | undefined) {
  return languages.filter(isForeign).flatMap(({ source, language, passages }) => {
    const gap = (cause: Pick<StoredGap, 'reason' | 'transient'>) => ({ source, cause });
    if (!read || !MODEL_LANGUAGES.has(language)) return gap({ reason: 'unsupported_language' });
    if (read instanceof Failure) return gap(read);
    const judged = read.filter((passage) => passage.source === source && passage.language === language);
    return judged.length < passages ? gap({ reason: 'budget' }) : [];
  });
}
