// What the inspector has built becomes an output here. A safe copy has to pass a scan of its own first.

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { BuiltOutputs, Report, Wanted } from '../../inspect';
import type { Trait } from '../contract/findings';
import type { Removed } from '../contract/outputs';
import type { RefusalReason, TraitName } from '../contract/vocabulary';
import { hasMalware } from '../outputs/json';
import type { StoredCopy, StoredOutputs } from '../outputs/record';
import { type Analyses, skipped } from '../report/analysis';
import type { StoredGap } from '../report/gaps';
import { limitList } from '../report/lists';
import { requestedConditions } from '../report/on-request';
import { forRequest, outagesOf } from '../results/findings';
import type { ScanRecord } from '../scans/record';

export interface OutputFile {
  path: string;
  sizeBytes: number;
  hash: string;
}

export interface CheckedOutputs {
  outputs: StoredOutputs;
  /** Those that are to be kept. */
  files: OutputFile[];
  /** Where another try could do better. */
  outages: Pick<StoredGap, 'transient'>[];
}

export interface Original {
  traits?: Trait[];
  analyses: Analyses;
  dismissed: string[];
}

/** A copy that has one of these is refused. */
const ACTIVE: TraitName[] = [
  'executable',
  'script',
  'macro',
  'auto_action',
  'external_content',
  'embedded_file',
  'polyglot',
  'location',
];

async function measure(path: string): Promise<OutputFile> {
  const [stream, hash] = [createReadStream(path), createHash('sha256')];
  for await (const chunk of stream) hash.update(chunk);
  return { path, sizeBytes: stream.bytesRead, hash: hash.digest('hex') };
}

/** The result lists where personal data is, and a copy's decision needs only that it is there. */
const withoutEntities = (text: Analyses['text']): Analyses['text'] =>
  text.status === 'done' ? { ...text, pii: { ...text.pii, entities: [] } } : text;

function judgeCopy(
  { hash, sizeBytes }: OutputFile,
  { virus, nsfw, text, traitGaps, built: _none, ...outline }: Report,
  original: Original,
  noted: Removed[],
): StoredCopy | { reason: RefusalReason } {
  const unselected = skipped('not_selected');
  const analyses = {
    virus: virus ?? unselected,
    nsfw: nsfw ?? unselected,
    text: withoutEntities(text ?? unselected),
  };
  if (hasMalware({ analyses, dismissed: original.dismissed })) return { reason: 'infected' };
  const left = new Set(outline.traits?.map(({ name }) => name));
  if (ACTIVE.some((name) => left.has(name))) return { reason: 'unsupported_format' };
  if (traitGaps[0]) return { reason: traitGaps[0].reason };
  const lost = [...(original.traits ?? []).filter(({ name }) => !left.has(name)), ...noted];
  const distinct = [
    ...new Map(lost.map((entry) => [JSON.stringify([entry.name, entry.path]), entry])).values(),
  ];
  const removed = limitList(
    distinct,
    ({ name }) => name,
    (entry) => entry,
  );
  return { ...outline, hash, sizeBytes, analyses, removed };
}

export const outputsToBuild = ({
  wantedOutputs,
  redact = false,
}: Pick<ScanRecord, 'wantedOutputs' | 'redact'>): Wanted['outputs'] =>
  wantedOutputs && {
    safeCopy: wantedOutputs.includes('safe_copy'),
    text: wantedOutputs.includes('text') ? { redaction: redact } : undefined,
  };

/** `inspect` has to add the malware scan. */
export async function checkOutputs(
  { safeCopy, text }: BuiltOutputs,
  original: Original,
  { scanTypes, policy }: Pick<ScanRecord, 'scanTypes' | 'policy'>,
  inspect: (file: OutputFile, wanted: Wanted) => Promise<Report>,
): Promise<CheckedOutputs> {
  const { virus } = original.analyses;
  const isUnscanned = virus.status === 'failed' && virus.reason === 'engine_unavailable';
  if (hasMalware(original) || isUnscanned) {
    const refusal = { reason: isUnscanned ? 'engine_unavailable' : 'infected' } as const;
    return { outputs: { safeCopy: refusal, text: refusal }, files: [], outages: [] };
  }

  const { outputs, files, outages }: CheckedOutputs = { outputs: {}, files: [], outages: [] };
  if (safeCopy && 'path' in safeCopy) {
    const file = await measure(safeCopy.path);
    const [readsContent, requested] = [scanTypes.includes('nsfw'), requestedConditions({ policy })];
    const report = await inspect(file, { nsfw: readsContent, text: readsContent, requested });
    const text = report.text && forRequest(report.text, requested);
    const copy = judgeCopy(file, { ...report, text }, original, safeCopy.removed);
    outputs.safeCopy = copy;
    if ('analyses' in copy) {
      files.push(file);
      outages.push(...outagesOf(copy.analyses));
    }
  } else outputs.safeCopy = safeCopy;
  if (text && 'path' in text) {
    const { path, ...facts } = text;
    const file = await measure(path);
    outputs.text = { ...facts, hash: file.hash, sizeBytes: file.sizeBytes };
    files.push(file);
  } else outputs.text = text;

  for (const output of Object.values(outputs))
    if (output && 'reason' in output && output.reason === 'engine_unavailable')
      outages.push({ transient: 'outage' });
  return { outputs, files, outages };
}
