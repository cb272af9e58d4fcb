import type { PaidAnswers, Report, Wanted } from '../../inspect';
import type { DefinitionSet } from '../../inspect/engines/malware/resident-clamd';
import { failed, type VirusAnalysis } from '../report/analysis';
import { requestedConditions } from '../report/on-request';
import { allAnalyses, type CacheEntry, type EntryKey, settledAnalyses } from '../results/cache-entry';
import { forRequest } from '../results/findings';
import type { Inspection } from '../results/record-report';
import type { ScanRecord } from '../scans/record';
import { DAY_MS } from '../time';
import { type CheckedOutputs, checkOutputs, outputsToBuild } from './check-outputs';
import type { LocalCopy } from './local-copy';
import type { ScannerServices } from './services';

const NO_DEFINITIONS: VirusAnalysis = {
  ...failed('virus', 'engine_unavailable', 'clamav'),
  notes: [
    'There are no malware definitions, or they are too old. The operator can run `scangate definitions status`.',
  ],
};

export function paidAnswers({ cache, clock }: ScannerServices, identity: EntryKey): PaidAnswers {
  return {
    read: (callKey) => cache.readPaidAnswer(identity, callKey),
    write: (callKey, answer) => cache.writePaidAnswer(identity, callKey, answer, clock() + DAY_MS),
  };
}

type Engines = Pick<ScannerServices, 'inspector' | 'engineVersions'>;

/** Marks the malware result with the version of the readers and tools that made it. */
export async function runEngines(services: Engines, copy: LocalCopy, wanted: Wanted): Promise<Report> {
  const { virus, ...report } = await services.inspector.inspect(copy, wanted);
  const { engineVersion } = services.engineVersions;
  return { ...report, virus: virus?.status === 'done' ? { ...virus, engineVersion } : virus };
}

/** Runs the engines whose answer is not cached, and makes the outputs. */
export async function inspectFile(
  services: Engines,
  scan: ScanRecord,
  copy: LocalCopy,
  { definitions, entry, paid }: { definitions?: DefinitionSet; entry?: CacheEntry; paid?: PaidAnswers },
): Promise<Inspection & Partial<CheckedOutputs>> {
  const { scanTypes, policy } = scan;
  const { hash } = copy;
  const keys = { definitionsVersion: definitions?.stamp.version, ...services.engineVersions };
  const requested = requestedConditions(scan);
  const settled = settledAnalyses(entry, { scanTypes, requested }, keys);
  const cached = allAnalyses(settled);
  if (cached && entry?.outline && !scan.wantedOutputs)
    return { hash, outline: entry.outline.value, traitGaps: [], analyses: cached, fresh: {}, keys, entry };

  const {
    nsfw,
    text,
    virus: scanned,
    traitGaps,
    built,
    ...outline
  } = await runEngines(services, copy, {
    virus: settled.virus ? undefined : definitions,
    nsfw: !settled.nsfw,
    text: !settled.text,
    requested,
    paid,
    outputs: outputsToBuild(scan),
  });
  const virus = settled.virus ? undefined : (scanned ?? NO_DEFINITIONS);
  const analyses = allAnalyses({
    virus: settled.virus ?? virus,
    nsfw: settled.nsfw ?? nsfw,
    text: settled.text ?? (text && forRequest(text, requested)),
  });
  if (!analyses) throw new Error('An engine left out an analysis that it was asked for');
  // A cached malware result has no gap for traits that this reading missed, so it keeps the outline that it came with.
  const whole = settled.virus && entry?.outline?.key === keys.engineVersion ? entry.outline.value : outline;
  const original = { ...whole, analyses, dismissed: entry?.dismissed ?? [] };
  const checked =
    built &&
    (await checkOutputs(built, original, { scanTypes, policy }, (file, wanted) =>
      services.inspector.inspect({ ...copy, ...file }, { ...wanted, virus: definitions, paid }),
    ));
  return { hash, outline: whole, traitGaps, analyses, fresh: { virus, nsfw, text }, keys, entry, ...checked };
}
