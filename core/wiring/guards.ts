// A service's guards, as they travel from the construct to its functions and commands.
import * as z from 'zod';
import { DEFAULT_POLICY_NAME } from '../contract/policy';
import { SCAN_TYPES } from '../contract/vocabulary';

/** The construct leaves the defaults out, because a function's environment is small. */
const guardSchema = z.object({
  bucket: z.string(),
  prefixes: z.array(z.string()).default(['']),
  /** A name in the function's `POLICIES`. */
  policy: z.string().default(DEFAULT_POLICY_NAME),
  scanTypes: z.array(z.enum(SCAN_TYPES)).default(['virus']),
  blockReads: z.boolean().default(false),
  guardDutyCompatible: z.boolean().default(false),
  webhookUrl: z.string().optional(),
  promote: z
    .object({ bucket: z.string(), prefix: z.string().default(''), safeCopy: z.boolean().default(false) })
    .optional(),
});

export type Guard = z.output<typeof guardSchema>;

export const guardsSchema = z
  .string()
  .transform((text): unknown => JSON.parse(text))
  .pipe(z.array(guardSchema));

/** A bucket may have several guards, whose prefixes never overlap. */
export const guardOf = (
  guards: Guard[],
  { bucket, key }: { bucket: string; key: string },
): Guard | undefined =>
  guards.find((guard) => guard.bucket === bucket && guard.prefixes.some((prefix) => key.startsWith(prefix)));

/** The `detail-type` of each of S3's events that a guard acts on. */
export const S3_EVENT_TYPES = [
  'Object Created',
  'Object Tags Added',
  'Object Tags Deleted',
  'Object Restore Completed',
] as const;

/** Only a guard that promotes hears of this one. */
export const S3_DELETION = 'Object Deleted';

export const objectEventSchema = z.object({
  'detail-type': z.enum([...S3_EVENT_TYPES, S3_DELETION]),
  detail: z.object({
    bucket: z.object({ name: z.string() }),
    reason: z.string().optional(),
    object: z.object({
      key: z.string(),
      'version-id': z.string().nullish(),
      etag: z.string().optional(),
      size: z.int().optional(),
    }),
  }),
});

export type S3ObjectEvent = z.infer<typeof objectEventSchema>;
