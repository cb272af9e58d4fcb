// What a scan of an object in a guarded bucket holds beyond any other scan.

import * as z from 'zod';
import { earlierReviewSchema } from '../review/record';

export const OBJECT_EVENTS = ['Object Scanned', 'Object Decision Updated'] as const;
export type ObjectEvent = (typeof OBJECT_EVENTS)[number];

/** How the last try at tagging ended. `obsolete`: the object is gone, or a later scan speaks for it. */
const TAGGINGS = ['tagged', 'no_room', 'refused', 'obsolete'] as const;
export type Tagging = (typeof TAGGINGS)[number];

export const guardedObjectSchema = z.object({
  /** As S3 gave it, so perhaps "null". */
  versionId: z.string().optional(),
  /** Without quotes. Empty if S3 would not say. */
  etag: z.string(),
  modifiedAt: z.int().optional(),

  isBackfill: z.boolean().optional(),
  /** Whether an earlier scan of this version may have tagged it. */
  isRepeat: z.boolean().optional(),
  earlierReview: earlierReviewSchema.optional(),
  /** A later scan speaks for the object. */
  isReplaced: z.boolean().optional(),
  /** How many scans in a row an outage spoiled before this one, and when the next is due if it spoiled this one too. */
  retries: z.int().optional(),
  retryAt: z.int().optional(),

  /** S3 denied the scanner the object. The guard function finds out whether it is there, and ends the scan. */
  wasDenied: z.boolean().optional(),

  isTagPending: z.boolean().optional(),
  /** Rises whenever the tag becomes pending, so that a request made during a write is not lost. */
  tagRequests: z.int().optional(),
  tagging: z.enum(TAGGINGS).optional(),
  /** How often someone else's change to the tags was undone. */
  restores: z.object({ since: z.int(), count: z.int() }).optional(),
  pendingEvent: z.enum(OBJECT_EVENTS).optional(),

  /** When the sweeper should look for a tag or an event that is still pending, and how often it has. */
  checkAt: z.int().optional(),
  checks: z.int().optional(),
});

export type GuardedObject = z.infer<typeof guardedObjectSchema>;

export interface ObjectAddress {
  bucket: string;
  key: string;
  versionId?: string;
}

/** One write to a key. */
export type ObjectVersion = ObjectAddress &
  Pick<GuardedObject, 'etag' | 'modifiedAt'> & { sizeBytes?: number };

export type ListedVersion = ObjectVersion & { storageClass?: string };

/** Null where a later write to the key would replace these bytes under the same address. */
export const lastingVersionId = ({ versionId }: ObjectAddress): string | null =>
  versionId && versionId !== 'null' ? versionId : null;

export const isSameWrite = (known: ObjectVersion, found: ObjectVersion): boolean =>
  (known.etag || found.etag) === found.etag && (known.modifiedAt ?? found.modifiedAt) === found.modifiedAt;
