import type { Policy } from '../contract/policy';
import type { OutputName, ScanType } from '../contract/vocabulary';
import type { DefinitionsStore } from '../definitions/store';
import type { Redaction } from '../report/on-request';
import type { EngineVersions } from '../results/cache-entry';
import type { AccountServices, ScanServices } from '../services';
import type { IdempotencyStore } from './idempotency-store';

/** A request to scan, already checked. With neither `file` nor `url`, the caller will upload. */
export interface Submission {
  file?: { bytes: Uint8Array; hash: string; name?: string };
  url?: string;
  /** The request's own field, which wins over the name of the file or the URL. */
  filename?: string;
  subject?: string;
  policy?: Policy;
  /** Set if the request named the policy. */
  policyName?: string;
  wantedOutputs?: OutputName[];
  redact?: Redaction;
  webhookUrl?: string;
  webhookDetails: boolean;
  scanTypes: ScanType[];
  metadataJson: string;
  idempotencyKey?: string;
}

export interface Deadlines {
  /** Past this a submission is refused, because its answer might not reach the caller. */
  acceptBy: number;
  /** By this the caller is told of an accepted scan, whatever is still under way. */
  answerBy: number;
  /** The end of the wait for a verdict. */
  waitUntil: number;
}

export interface SubmitServices extends ScanServices, AccountServices {
  idempotency: IdempotencyStore;
  definitions: DefinitionsStore;
  maxDefinitionsAgeDays: number;
  engineVersions: EngineVersions;
}
