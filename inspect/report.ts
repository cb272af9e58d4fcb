// Turns what the engines found in parts into the lists of a result.

import type { Finding } from '../core/contract/findings';
import type { StoredFinding } from '../core/report/analysis';
import { gapKind, type StoredGap } from '../core/report/gaps';
import { findingKinds, limitList } from '../core/report/lists';
import { type Part, type PartGap, pathOf } from './tree';

export type PartFinding = Omit<Finding, 'path'> & { part: Part };

export function listFindings(findings: PartFinding[]): StoredFinding[] {
  const listed = limitList(findings, findingKinds(), ({ kind, name, part, count }) => ({
    kind,
    name,
    path: pathOf(part),
    count,
  }));
  const keyOf = ({ kind, name }: StoredFinding) => `${kind}:${name}`;
  const unlisted = new Map(
    findings.map(({ kind, name, count }) => [`${kind}:${name}`, { kind, name, count }]),
  );
  for (const finding of listed) unlisted.delete(keyOf(finding));
  return [...listed, ...unlisted.values()];
}

/** Gaps of one place and reason become one. */
export function listGaps(gaps: PartGap[]): StoredGap[] {
  const listed = limitList(gaps, gapKind, ({ reason, part, name, affects, fails, transient }): StoredGap => {
    const outage = reason === 'engine_unavailable' ? 'outage' : undefined;
    return { reason, path: pathOf(part, name), affects, fails, transient: transient ?? outage };
  });
  const merged = new Map<string, StoredGap>();
  for (const gap of listed) {
    const key = JSON.stringify([gap.reason, gap.path]);
    const { affects, fails = gap.fails, transient = gap.transient } = merged.get(key) ?? gap;
    merged.set(key, { ...gap, affects: [...new Set([...affects, ...gap.affects])], fails, transient });
  }
  return [...merged.values()];
}
