import * as z from 'zod';
import { MB } from '../../contract/limits';

/** After this version under this one of the backfill's prefixes, or without a key at that prefix's start. */
const cursorSchema = z.object({
  prefixIndex: z.int(),
  key: z.string().optional(),
  versionId: z.string().optional(),
});

const countsSchema = z.object({
  /** These three and the unread ones add up to the versions that are done with. */
  scanned: z.int(),
  alreadyScanned: z.int(),
  gone: z.int(),
  allow: z.int(),
  review: z.int(),
  block: z.int(),
  untagged: z.int(),
});

const NONE_UNREAD = { versions: 0, retrievalDollars: 0 };

/** The latest backfill of one bucket. Its cursor, counts and pending scans change in one write, so each version counts once. */
export const backfillSchema = z.object({
  bucket: z.string(),
  id: z.string(),
  prefixes: z.array(z.string()),
  /** Also the versions that have a result. */
  all: z.boolean(),
  /** Leaves out the versions that S3 charges for reading, and counts them in `unread`. */
  avoidsRetrieval: z.boolean().optional(),
  status: z.enum(['running', 'done', 'stopped']),
  /** By the service's clock, which the scans' times are compared with. Absent until the service has begun. */
  startedAt: z.int().optional(),
  endedAt: z.int().optional(),

  cursor: cursorSchema,
  /** The ids of the scans that it waits for. */
  pending: z.array(z.string()),
  counts: countsSchema,
  unread: z.object({ versions: z.int(), retrievalDollars: z.number() }).default(NONE_UNREAD),
  /** A second listing runs ahead, to say how much there is. */
  total: z.object({
    cursor: cursorSchema,
    versions: z.int(),
    bytes: z.number(),
    retrievalDollars: z.number().default(0),
  }),

  lease: z.object({ token: z.string(), until: z.int() }).optional(),
  isYielding: z.boolean().optional(),
  /** Why the last step failed. It is tried again. */
  problem: z.string().optional(),
});

export type Backfill = z.infer<typeof backfillSchema>;
export type Cursor = z.infer<typeof cursorSchema>;
export type BackfillCounts = z.infer<typeof countsSchema>;

export function newBackfill(
  request: Pick<Backfill, 'bucket' | 'id' | 'prefixes' | 'all' | 'avoidsRetrieval' | 'startedAt'>,
): Backfill {
  const cursor = { prefixIndex: 0 };
  return {
    ...request,
    status: 'running',
    cursor,
    pending: [],
    counts: { scanned: 0, alreadyScanned: 0, gone: 0, allow: 0, review: 0, block: 0, untagged: 0 },
    unread: NONE_UNREAD,
    total: { cursor, versions: 0, bytes: 0, retrievalDollars: 0 },
  };
}

export const isAtEnd = ({ prefixes }: Backfill, cursor: Cursor): boolean =>
  cursor.prefixIndex >= prefixes.length;

export const versionsDone = ({ counts, unread }: Backfill): number =>
  counts.scanned + counts.alreadyScanned + counts.gone + unread.versions;

/** Names of keys are dropped with the cursors. */
export function endBackfill(backfill: Backfill, status: 'done' | 'stopped', now: number): Backfill {
  if (backfill.status !== 'running') return backfill;
  const { cursor, total } = backfill;
  return {
    ...backfill,
    ...{ status, endedAt: now, pending: [], lease: undefined, isYielding: undefined, problem: undefined },
    cursor: { prefixIndex: cursor.prefixIndex },
    total: { ...total, cursor: { prefixIndex: total.cursor.prefixIndex } },
  };
}

/** The parts of the guarded prefixes that are under the one asked for. */
export const narrowPrefixes = (guarded: string[], asked: string): string[] =>
  guarded.flatMap((prefix) =>
    prefix.startsWith(asked) ? [prefix] : asked.startsWith(prefix) ? [asked] : [],
  );

/** For a malware scan: a line through the backfill's costs from `test/cost/cost.ts --guard`. */
const DOLLARS = { perVersion: 0.000048, perMb: 0.0000065 };

/** If every version that has been counted so far is scanned. */
export const estimatedDollars = ({ total }: Backfill): number =>
  total.versions * DOLLARS.perVersion + (total.bytes / MB) * DOLLARS.perMb + total.retrievalDollars;
