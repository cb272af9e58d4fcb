// Puts what was found in a file's texts into the shape of a result.
import type { PiiEntity, Sentiment } from '../../../core/contract/findings';
import { type FindingKind, isPersonalData, isSecretType } from '../../../core/contract/vocabulary';
import { limitList } from '../../../core/report/lists';
import { listFindings, type PartFinding } from '../../report';
import { pathOf } from '../../tree';
import type { Source } from '../coverage';
import { roundScore } from '../scores';
import type { Refinement } from './comprehend';
import type { Entity, PiiCount } from './types';

function sentimentFrom({ positive, negative, neutral, mixed }: Sentiment['scores']): Sentiment {
  const named = [
    ['NEUTRAL', neutral],
    ['POSITIVE', positive],
    ['NEGATIVE', negative],
    ['MIXED', mixed],
  ] as const;
  return {
    dominant: named.reduce((best, next) => (next[1] > best[1] ? next : best))[0],
    scores: {
      positive: roundScore(positive),
      negative: roundScore(negative),
      neutral: roundScore(neutral),
      mixed: roundScore(mixed),
    },
  };
}

/** One finding for each name in each place. A text that the file holds twice was read once, and counts twice. */
function findingsOf(kind: FindingKind, counts: PiiCount[], sources: Source[]): PartFinding[] {
  const sums = new Map<string, PiiCount>();
  for (const next of counts) {
    const key = `${next.source} ${next.type}`;
    sums.set(key, { ...next, count: next.count + (sums.get(key)?.count ?? 0) });
  }
  return [...sums.values()]
    .filter(({ count }) => count > 0)
    .flatMap(({ source, type, count }) =>
      (sources[source]?.copies ?? []).map((part) => ({ kind, name: type, part, count })),
    );
}

export function textResult({ toxic, pii, sentiment }: Refinement, sources: Source[]) {
  const flags = toxic.flags.map(({ source, label }) => ({ source, type: label, count: 1 }));
  const piiFindings = findingsOf(
    'pii',
    pii.counts.filter(({ type, isBought }) => isBought || isPersonalData(type)),
    sources,
  );
  const secrets = findingsOf(
    'secret',
    pii.counts.filter(({ type, isBought }) => isSecretType(type) && !(isBought && type === 'PASSWORD')),
    sources,
  );
  const piiCounts: Record<string, number> = {};
  for (const { name, count } of piiFindings) piiCounts[name] = (piiCounts[name] ?? 0) + count;

  const withPath = ({ source, ...entity }: Entity): PiiEntity => {
    const path = pathOf((sources[source] as Source).copies[0]);
    return path.length > 0 ? { ...entity, path } : entity;
  };
  return {
    toxicity: toxic.maxScore,
    pii: {
      entities: limitList(pii.entities, ({ type }) => type, withPath),
      count: piiFindings.reduce((sum, { count }) => sum + count, 0),
    },
    piiCounts,
    sentiment: sentimentFrom(sentiment),
    findings: listFindings([...findingsOf('toxic', flags, sources), ...secrets, ...piiFindings]),
  };
}
