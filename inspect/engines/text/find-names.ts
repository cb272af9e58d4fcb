// Has the text model search the start of a file's text for names and addresses.

import type { KnownCondition } from '../../../core/contract/conditions';
import type { CallContext } from '../paid-call';
import { roundScore } from '../scores';
import type { Reach } from './comprehend';
import { type Excerpt, joinNeighbours } from './comprehend-budget';
import type { PiiMatch } from './detector';
import { withLabelledNames } from './labelled-names';
import { writtenPlace } from './passages';
import { outageOf } from './second-stage';
import type { Transformer } from './transformer/protocol';
import type { Entity, Passage, Pii, TextReading } from './types';

/** About two seconds of the model's time. */
const CALL_BYTES = 30_000;

/** The texts of one call. A file can have hundreds of short ones. */
function inCalls(excerpts: Excerpt[]): Excerpt[][] {
  const calls: Excerpt[][] = [];
  let room = 0;
  for (const excerpt of excerpts) {
    room -= excerpt.text.length;
    if (room < 0) [room] = [CALL_BYTES - excerpt.text.length, calls.push([])];
    calls.at(-1)?.push(excerpt);
  }
  return calls;
}

/** Each text's excerpts are joined again, because a heading counts for all the rows below it. */
function entitiesIn(found: Map<Excerpt, PiiMatch[]>, wanted: KnownCondition[]): Entity[] {
  const texts = new Map<number, Excerpt & { matches: PiiMatch[] }>();
  for (const [excerpt, matches] of found) {
    const { source } = excerpt.passages[0] as Passage;
    const whole = texts.get(source) ?? { text: '', passages: [], matches: [] };
    texts.set(source, whole);
    for (const match of matches)
      whole.matches.push({
        ...match,
        start: whole.text.length + match.start,
        end: whole.text.length + match.end,
      });
    whole.text += excerpt.text;
    whole.passages.push(...excerpt.passages);
  }
  return [...texts].flatMap(([source, { text, passages, matches }]) =>
    withLabelledNames(text, matches)
      .filter(({ type }) => wanted.some((condition) => condition === `pii:${type}`))
      .map(({ type, score, start, end }) => ({
        source,
        type,
        score: roundScore(score),
        ...writtenPlace(passages, start, end),
      })),
  );
}

export async function findNames(
  transformer: Transformer | undefined,
  { ranked }: TextReading,
  wanted: KnownCondition[],
  context: CallContext & { stopAt: number },
): Promise<{ entities: Entity[]; reach: Reach }> {
  const found = new Map<Excerpt, PiiMatch[]>();
  let shortfall: Reach['shortfall'] = { reason: 'budget' };
  try {
    for (const excerpts of inCalls(joinNeighbours(ranked.names, CALL_BYTES))) {
      if (found.size > 0 && Date.now() > context.stopAt) break;
      const reply = await transformer?.(
        { passages: [], namesIn: excerpts.map(({ text }) => text) },
        context.deadline,
      );
      if (reply?.names?.length !== excerpts.length) throw new Error('The model found no names.');
      for (const [at, excerpt] of excerpts.entries()) found.set(excerpt, reply.names[at] as PiiMatch[]);
    }
  } catch (error) {
    shortfall = outageOf(error as Error, context);
  }
  return {
    entities: entitiesIn(found, wanted),
    reach: { passages: [...found.keys()].flatMap(({ passages }) => passages), shortfall },
  };
}

export const withEntities = ({ entities, counts }: Pii, more: Entity[]): Pii => ({
  entities: [...entities, ...more].sort((a, b) => a.source - b.source || a.beginOffset - b.beginOffset),
  counts: [...counts, ...more.map(({ source, type }) => ({ source, type, count: 1 }))],
});
