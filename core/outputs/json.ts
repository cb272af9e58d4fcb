// A scan's outputs as callers see them.
import type { Outputs, RefusedOutput, SafeCopy, TextOutput } from '../contract/outputs';
import type { RefusalReason, ScanFailure } from '../contract/vocabulary';
import { decide } from '../policy/decision';
import { judge } from '../results/verdict';
import { type ScanRecord, type ScanResult, shownAnalyses } from '../scans/record';
import { safeCopyFilename } from './filename';
import type { StoredOutputs } from './record';

type Request = Pick<ScanRecord, 'wantedOutputs' | 'outputs' | 'filename' | 'policy'>;
type Original = Pick<ScanResult, 'analyses' | 'dismissed' | 'failure' | 'review'>;

/** For a file that was never read. */
const UNREAD: Partial<Record<ScanFailure, RefusalReason>> = {
  file_too_large: 'too_large',
  internal_error: 'engine_unavailable',
};

export const hasMalware = (result: Pick<Original, 'analyses' | 'dismissed'>): boolean =>
  shownAnalyses(result).virus.findings.length > 0;

const refused = (reason: RefusalReason): RefusedOutput => ({ status: 'refused', reason });

function describe<Stored extends object, Shown>(
  stored: Stored | { reason: RefusalReason } | undefined,
  result: Original,
  show: (stored: Stored) => Shown,
): Shown | RefusedOutput {
  // A rescan may have found it since.
  if (hasMalware(result)) return refused('infected');
  if (!stored) return refused((result.failure && UNREAD[result.failure]) || 'unreadable');
  return 'reason' in stored ? refused(stored.reason) : show(stored);
}

type Made<Name extends keyof StoredOutputs> = Exclude<StoredOutputs[Name], { reason: unknown } | undefined>;

export const safeCopyOf = (
  { outputs, policy, ...scan }: Request,
  result: Original,
): SafeCopy | RefusedOutput =>
  describe<Made<'safeCopy'>, SafeCopy>(outputs?.safeCopy, result, (copy) => {
    const filename = safeCopyFilename(scan.filename, copy);
    // What an operator or a reviewer has said of the original holds for its copy.
    const judged = { ...copy, dismissed: result.dismissed, review: result.review };
    return {
      status: 'done',
      filename,
      type: copy.type,
      media_type: copy.mediaType,
      size_bytes: copy.sizeBytes,
      file_hash: `sha256:${copy.hash}`,
      removed: copy.removed,
      verdict: judge(shownAnalyses(judged)).verdict,
      decision: policy && decide(policy, { filename, sizeBytes: copy.sizeBytes }, judged),
    };
  });

const textOf = ({ outputs }: Request, result: Original): TextOutput | RefusedOutput =>
  describe<Made<'text'>, TextOutput>(outputs?.text, result, (text) => ({
    status: 'done',
    size_bytes: text.sizeBytes,
    complete: text.isComplete,
    redacted: text.redacted,
    hidden_characters: text.hiddenCharacters,
  }));

/** Undefined unless the scan asked for some, and has ended. */
export const outputsOf = (scan: Request, result: Original | undefined): Outputs | undefined =>
  scan.wantedOutputs &&
  result && {
    safe_copy: scan.wantedOutputs.includes('safe_copy') ? safeCopyOf(scan, result) : undefined,
    text: scan.wantedOutputs.includes('text') ? textOf(scan, result) : undefined,
  };
