import * as z from 'zod';

export const QUEUE_NAMES = ['direct', 'bulk', 'rescan', 'fetch', 'webhook'] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];

/** Only a service that guards a bucket has these: S3's events and pending tags; new objects; backfills and rescans. */
export const GUARD_QUEUE_NAMES = ['guard', 'objects', 'backfill'] as const;
export type GuardQueueName = (typeof GUARD_QUEUE_NAMES)[number];

// Messages are hints that carry ids only: the tables say whether anything is pending.
export const scanMessageSchema = z.object({ scanId: z.string() });
export const previewMessageSchema = z.object({ previewOf: z.string() });
const fileSchema = z.object({ accountId: z.string(), hash: z.string() });
export const rescanMessageSchema = fileSchema.extend({ spareScanIds: z.array(z.string()).default([]) });

export const s3MessageSchema = z.union([
  z.object({ Records: z.array(z.object({ s3: z.object({ object: z.object({ key: z.string() }) }) })) }),
  z.object({ Event: z.literal('s3:TestEvent') }),
]);

export type S3Message = z.infer<typeof s3MessageSchema>;

export interface KeepWarmEvent {
  keepWarm: true;
  /** Keeps the environment busy, so that the other pings of this round each get one of their own. */
  holdMs?: number;
}

export const KEEP_WARM_EVENT: KeepWarmEvent = { keepWarm: true };

/** Has the definitions function repeat a failed download, if one is due. */
export const EARLY_RETRY_EVENT = { earlyRetry: true } as const;

/** Has the guard function check that each guarded bucket still sends its events. */
export const CHECK_EVENTS_EVENT = { checkEvents: true } as const;

export const sweepEventSchema = z.object({
  /** Queues all unfinished work at once, overdue or not, for queues that have lost their messages. */
  refill: z.boolean().default(false),
  /** Only revises the scans of this file. */
  file: fileSchema.optional(),
});
