// Which of a scan's files may be handed out, as things stand now.
import { FILE_ERRORS, Refusal } from '../contract/errors';
import type { Decision } from '../contract/policy';
import type { FileName } from '../contract/vocabulary';
import { decisionOf } from '../policy/decision';
import type { Analyses } from '../report/analysis';
import { judge } from '../results/verdict';
import { type ScanRecord, shownAnalyses } from '../scans/record';
import { plainFilename } from './filename';
import { hasMalware, safeCopyOf } from './json';

export interface Release {
  filename: string;
  mediaType: string;
  /** An output's. */
  hash?: string;
}

const isAllowed = (decision: Decision | undefined, analyses: Analyses): boolean =>
  decision
    ? decision.action === 'allow'
    : judge(analyses).verdict === 'clean' &&
      analyses.virus.status === 'done' &&
      analyses.virus.gaps.length === 0;

/** The file, or why it is not given. Whether it is still kept is another matter. A reviewer gets all but malware. */
export function releaseOf(scan: ScanRecord, name: FileName, isForReview = false): Release | Refusal {
  const { result, outputs, wantedOutputs = [] } = scan;
  if (name !== 'original' && !wantedOutputs.includes(name)) return new Refusal(FILE_ERRORS.noSuchFile);
  if (!result) return new Refusal(FILE_ERRORS.scanNotEnded);
  const withheld = new Refusal(FILE_ERRORS.fileWithheld);
  if (hasMalware(result) || (result.review?.action === 'block' && !isForReview)) return withheld;

  const [analyses, filename] = [shownAnalyses(result), plainFilename(scan.filename)];
  if (name === 'original')
    return (isForReview || isAllowed(decisionOf(scan), analyses)) && result.mediaType
      ? { filename, mediaType: result.mediaType }
      : withheld;

  const output = name === 'text' ? outputs?.text : outputs?.safeCopy;
  if (!output || 'reason' in output) return new Refusal(FILE_ERRORS.noSuchFile);
  const { hash } = output;
  if (!('analyses' in output))
    return isForReview || analyses.virus.status === 'done'
      ? { filename: `${filename}.txt`, mediaType: 'text/plain', hash }
      : withheld;
  const copy = safeCopyOf(scan, result);
  return copy.status === 'done' &&
    (isForReview || isAllowed(copy.decision, shownAnalyses({ ...output, dismissed: result.dismissed })))
    ? { filename: copy.filename, mediaType: copy.media_type, hash }
    : withheld;
}
