import type { ScanDetails } from '../core/contract/details';
import type { Outputs } from '../core/contract/outputs';
import type { Condition, Decision, Policy } from '../core/contract/policy';
import type { JudgedScan, Scan, WebhookEvent } from '../core/contract/responses';
import type { TextCheck } from '../core/contract/text';
import type { OutputName, ScanType } from '../core/contract/vocabulary';

/** A path, a `file:` URL, bytes, a Blob, or a Node or web stream of bytes. A string is always a path. */
export type FileInput = string | URL | Uint8Array | ArrayBuffer | Blob | AsyncIterable<Uint8Array>;

export interface ClientOptions {
  /** The address that `/v1` is under. It may have a path. */
  baseUrl: string;
  apiKey: string;
  /**
   * How often a request is repeated after a network failure, a 409 or a 5xx.
   * @default 7
   */
  retries?: number;
  /**
   * Called once if the service says that its verdicts cannot be relied on.
   * @default process.emitWarning
   */
  onWarning?(warning: string): void;
}

export interface CallOptions {
  /** Stops the call. A scan that the service has accepted goes on, and is counted. */
  signal?: AbortSignal;
}

export interface ScanOptions extends CallOptions {
  /**
   * A policy, or the name of one that the service has. The scan then ends with a `decision`, and a file that
   * could not be checked is returned with its decision in place of a `ScanFailedError`.
   */
  policy?: Policy | string;
  /** `virus` selects malware detection; `nsfw` selects image and text analysis. Both by default. */
  scanTypes?: ScanType[];
  /** What to hand back beside the result. Fetch them with `download`. */
  outputs?: readonly OutputName[];
  /** What to replace by `[TYPE]` in the output `text`: `true` for whatever is found, or `pii` and `secret` conditions. */
  redact?: boolean | readonly Condition[];
  /** Shown as `details.filename`. By default, the name of the path, the `File` or the URL. */
  filename?: string;
  /** Your own id for the person who sent the file, of up to 128 characters. Shown as `details.subject`. */
  subject?: string;
  /**
   * For 24 hours, a call with the same key returns the same scan and uses no quota. Use one key for each file.
   * @default a random key, which covers the client's own retries
   */
  idempotencyKey?: string;
  /** Comes back with the result. At most 4 KB as JSON. */
  metadata?: Record<string, unknown>;
  /** The result is also POSTed here. */
  webhookUrl?: string;
  /** Called as the file is sent. It starts again from 0 on a retry. */
  onProgress?(progress: { sentBytes: number; totalBytes: number }): void;
}

export interface PolicyScanOptions extends ScanOptions {
  policy: Policy | string;
}

/** A scan that asked for outputs has them, once it has ended. */
export type WithOutputs<Options extends ScanOptions> = Options extends { outputs: readonly (infer Name)[] }
  ? { outputs: Required<Pick<Outputs, Name & OutputName>> }
  : unknown;

export interface TextOptions extends CallOptions {
  /** A policy, or the name of one that the service has. The result then has a `decision`. */
  policy?: Policy | string;
  /**
   * Adds `redacted`: the text with findings replaced by `[TYPE]`. `true` is whatever is found. With a list of `pii`
   * and `secret` conditions, text that was not searched for a listed type is replaced by `[UNCHECKED]`.
   */
  redact?: boolean | readonly Condition[];
}

/** What was found in a text. It has a `decision` if it had a policy, and `redacted` if that was asked for. */
export type CheckedText<Options extends TextOptions = TextOptions> = TextCheck &
  Required<Pick<TextCheck, 'findings' | 'gaps' | 'language' | 'engine' | 'model' | 'notes'>> &
  (Options extends { policy: Policy | string } ? { decision: Decision } : unknown) &
  (Options extends { redact: true | readonly Condition[] } ? { redacted: string } : unknown);

interface WithWarning {
  /** Not null when the service has no official definitions, and so calls real malware clean. */
  warning: string | null;
}

/** A scan as it stands, at any status. */
export type ScanState = Scan & WithWarning & { details: ScanDetails };

/** A scan that ended with a verdict. Without a policy, one that did not is a `ScanFailedError`. */
export type ScanResult = JudgedScan & ScanState;

/** A scan with a policy that has ended. It may have failed, and is then never allowed. */
export type DecidedScan = Extract<ScanState, { status: 'complete' | 'failed' }> & { decision: Decision };

/** A delivery whose signature is good. Its verdict may be `failed`. It has a `decision` if the scan has a policy. */
export type VerifiedEvent = WebhookEvent & WithWarning;
