// What a caller would be told about a file: the inspector's report, under the file's name and a policy.

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Policy } from '../../core/contract/policy';
import { decide } from '../../core/policy/decision';
import { analysesSchema, skipped } from '../../core/report/analysis';
import { findingsOf, gapsOf } from '../../core/results/findings';
import { scanTraits } from '../../core/results/traits';
import { judge } from '../../core/results/verdict';
import type { Subject } from './subject';

export async function outcomeOf(subject: Subject, path: string, policy: Policy, readsContent = true) {
  const bytes = readFileSync(path);
  subject.store(bytes);
  const report = await subject.scanStored(readsContent);
  const { virus, nsfw = skipped('not_selected'), text = skipped('not_selected'), ...outline } = report;
  const analyses = analysesSchema.parse({ virus, nsfw, text });
  const file = { filename: basename(path), sizeBytes: bytes.length };
  return {
    type: outline.type,
    ...judge(analyses),
    ...decide(policy, file, { ...outline, analyses, dismissed: [] }),
    traits: scanTraits(file, { ...outline, analyses }) ?? [],
    findings: findingsOf(analyses),
    gaps: gapsOf(analyses),
  };
}

export type Outcome = Awaited<ReturnType<typeof outcomeOf>>;

export const placed = (name: string, path: string[] = []): string =>
  [name, ...path.toReversed()].join(' in ');

/** A count, and below it a line for each of its items. */
export const listed = (count: string, lines: string[]): string => [count, ...lines].join('\n         ');
