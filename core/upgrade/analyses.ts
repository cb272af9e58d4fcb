// Formats 1 and 2 kept an analysis's findings as lists of names, and had several ways to say "not wholly checked".
import * as z from 'zod';
import { findingSchema, gapSchema } from '../contract/findings';
import { type AnalysisName, type FindingKind, isSecretType } from '../contract/vocabulary';
import type { StoredFinding } from '../report/analysis';
import { asAnalysisFailure, KINDS_OF, type StoredGap } from '../report/gaps';

const names = z.array(z.string()).default([]);

export const oldAnalysisSchema = z.looseObject({
  status: z.string(),
  reason: z.string().optional(),
  unchecked: z.string().optional(),
  findings: z.array(findingSchema).default([]),
  gaps: z.array(gapSchema.pick({ reason: true, path: true })).default([]),
  signatures: names,
  categories: names,
  toxic: z.object({ labels: names, maxScore: z.number() }).optional(),
  pii: z.looseObject({ count: z.int(), entities: z.array(z.looseObject({ type: z.string() })) }).optional(),
  piiCounts: z.record(z.string(), z.int()).optional(),
});

type OldAnalysis = z.infer<typeof oldAnalysisSchema>;

export const oldDismissalSchema = z
  .object({ signatures: names, categories: names, toxicLabels: names })
  .transform(({ signatures, categories, toxicLabels }) => [
    ...signatures.map((name) => `malware:${name}`),
    ...categories.map((name) => `nsfw:${name}`),
    ...toxicLabels.map((name) => `toxic:${name}`),
  ]);

function findingsOf({
  findings,
  signatures,
  categories,
  toxic,
  pii,
  piiCounts,
}: OldAnalysis): StoredFinding[] {
  const types = piiCounts ? Object.keys(piiCounts) : [...new Set(pii?.entities.map(({ type }) => type))];
  const named: [FindingKind, string[]][] = [
    ['malware', signatures],
    ['nsfw', categories],
    ['toxic', toxic?.labels ?? []],
    ['pii', types],
    ['secret', types.filter(isSecretType)],
  ];
  const unplaced = named.flatMap(([kind, all]) =>
    all
      .filter((name) => !findings.some((finding) => finding.kind === kind && finding.name === name))
      .map((name) => ({ kind, name, count: 1 })),
  );
  // The first signature is the one that callers were shown.
  const order = ({ name }: StoredFinding) => signatures.indexOf(name);
  return [...findings, ...unplaced].sort((one, other) => order(one) - order(other));
}

function gapsOf(name: AnalysisName, { status, reason, unchecked, gaps }: OldAnalysis): StoredGap[] {
  const stated = asAnalysisFailure((status === 'failed' ? reason : unchecked) ?? '');
  const unlisted = stated && !gaps.some((gap) => gap.reason === stated) ? [{ reason: stated, path: [] }] : [];
  return [...unlisted, ...gaps].map((gap) => ({
    ...gap,
    affects: KINDS_OF[name],
    ...(stated && asAnalysisFailure(gap.reason) && { fails: true }),
    ...(gap.reason === 'engine_unavailable' && { transient: 'outage' }),
  }));
}

/** Format 1 has no counts, but its first hundred entities are often all. */
function piiCountsOf({ pii, piiCounts }: OldAnalysis): OldAnalysis['piiCounts'] {
  if (piiCounts || !pii || pii.entities.length < pii.count) return piiCounts;
  const counts: Record<string, number> = {};
  for (const { type } of pii.entities) counts[type] = (counts[type] ?? 0) + 1;
  return counts;
}

export const upgradeAnalysis = (name: AnalysisName, old: OldAnalysis): unknown => ({
  ...old,
  findings: findingsOf(old),
  gaps: gapsOf(name, old),
  piiCounts: piiCountsOf(old),
  toxicity: old.toxic?.maxScore,
});
