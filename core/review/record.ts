import * as z from 'zod';
import { REVIEW_ACTIONS } from '../contract/review';

export const storedReviewSchema = z.object({
  action: z.enum(REVIEW_ACTIONS),
  by: z.string(),
  note: z.string().optional(),
  at: z.int(),
  /** The reasons that an `allow` was given for, by `reasonId`. */
  covers: z.array(z.string()),
});

/** A guarded object's review, on its way to the scan that replaces the reviewed one. */
export const earlierReviewSchema = z.object({ review: storedReviewSchema, fileHash: z.string().nullable() });

export const previewStateSchema = z.object({
  status: z.enum(['pending', 'done', 'gone', 'failed']),
  queuedAt: z.int(),
  attempts: z.int(),
  discardAt: z.int(),
});

export type StoredReview = z.infer<typeof storedReviewSchema>;
export type EarlierReview = z.infer<typeof earlierReviewSchema>;
export type PreviewState = z.infer<typeof previewStateSchema>;
