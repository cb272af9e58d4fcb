import type { ScanSummary } from '../../core/contract/scan-summary';
import type { OutputName, ScanType } from '../../core/contract/vocabulary';

export interface ScanOptions {
  scan_types: ScanType[];
  webhook_url?: string;
  policy?: string;
  outputs?: OutputName[];
}

/** A file, a URL, or the name of a folder that was dropped. */
export type Source = File | string | { folder: string };

export type JobState =
  | 'waiting'
  | 'sending'
  /** Still sending, with no progress for a while. */
  | 'stalled'
  | 'interrupted'
  /** By the end of a session. */
  | 'paused'
  | 'cancelled'
  /** By the service. Other options, or more quota, may help. */
  | 'refused'
  /** It was counted, and its upload address no longer works. */
  | 'expired'
  /** A folder, or a file that is over the limit or can no longer be read. */
  | 'unscannable'
  | 'sent';

/** One submission from this tab. */
export interface Job {
  id: number;
  source: Source;
  options: ScanOptions;
  /** The same for every try, so that a try whose answer was lost and its retry make one scan. */
  idempotencyKey: string;
  state: JobState;
  /** Against the quota. `maybe` when the service may have had the whole request, and no answer came. */
  counted: 'yes' | 'no' | 'maybe';
  /** When its scan was first known to exist. */
  countedAt?: number;
  uploaded?: number;
  scanId?: string;
  summary?: ScanSummary;
  error?: Error;
}

/** An address can have a password before its host, and a token in its query. */
export const nameOf = ({ source }: Job): string =>
  typeof source === 'string'
    ? source.replace(/^([^/]*\/\/)?[^/?#]*@|[?#].*/gs, '$1')
    : 'folder' in source
      ? source.folder
      : source.name;

/** Leaving the page now would drop it. */
export const isUnsent = ({ state }: Job): boolean =>
  ['waiting', 'sending', 'stalled', 'interrupted', 'paused'].includes(state);

/** Not `randomUUID`, which a page served over plain HTTP lacks. */
export const newIdempotencyKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');
