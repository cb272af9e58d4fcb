import * as z from 'zod';
import { packedPoliciesSchema } from '../policy/named';
import { contentSettingsSchema } from './content-settings';
import { packedPatternsSchema } from './custom-patterns';
import { guardsSchema } from './guards';
import { oidcSchema } from './oidc';

const name = z.string().min(1);
const amount = z.string().transform(Number).pipe(z.number().min(0));

const scanResources = {
  SCANS_TABLE: name,
  FILES_BUCKET: name,
  DIRECT_QUEUE_URL: name,
  BULK_QUEUE_URL: name,
  RESCAN_QUEUE_URL: name,
  FETCH_QUEUE_URL: name,
  WEBHOOK_QUEUE_URL: name,
  FILE_RETENTION_HOURS: amount,
  HELD_DAYS: amount,
  RESULT_RETENTION_DAYS: amount,
};

/** Given only to the functions that send to them, and only if a bucket is guarded. */
const guardQueues = {
  GUARD_QUEUE_URL: name.optional(),
  OBJECTS_QUEUE_URL: name.optional(),
  BACKFILL_QUEUE_URL: name.optional(),
};

const guardResources = { ...guardQueues, GUARDS: guardsSchema, POLICIES: packedPoliciesSchema };

const accountResources = { ACCOUNTS_TABLE: name };

const definitionsResources = { DEFINITIONS_BUCKET: name, MAX_DEFINITIONS_AGE_DAYS: amount };

const content = {
  CONTENT_SETTINGS: z
    .string()
    .transform((text): unknown => JSON.parse(text))
    .pipe(contentSettingsSchema),
};

/** Changes with the scanner's code and layers. The local run adds the second when its tools come from the PATH. */
const engineVersion = { ENGINE_VERSION: name, HOST_TOOLS_VERSION: name.optional() };

/** Absent where text analysis is off, and for a scanner where the text model is. */
const textFunction = { TEXT_FUNCTION: name.optional() };

/** Without it, ClamAV and 7-Zip come from the PATH. */
const clamav = { CLAMAV_ROOT: name.optional() };

/** The construct has no prop that sets these. */
const outbound = { ALLOW_PRIVATE_URLS: z.literal('true').optional(), PRIVATE_URLS_HINT: name.optional() };

export const scanEnvironment = z.object({ ...scanResources, ...guardQueues });

export const apiEnvironment = z.object({
  ...scanResources,
  ...guardQueues,
  ...accountResources,
  ...definitionsResources,
  ...content,
  ...engineVersion,
  ...outbound,
  ...textFunction,
  POLICIES: packedPoliciesSchema,
  /** Where `upload_url` points, if not at the endpoint that the function itself uses. */
  UPLOAD_ENDPOINT: z.url().optional(),
});

export const dashboardEnvironment = apiEnvironment.extend({
  OIDC: z
    .string()
    .transform((text): unknown => JSON.parse(text))
    .pipe(oidcSchema)
    .optional(),
  /** Set by the local run only. A deployment reads it from Secrets Manager. */
  OIDC_CLIENT_SECRET: name.optional(),
});

export const scannerEnvironment = z.object({
  ...scanResources,
  ...guardQueues,
  ...definitionsResources,
  ...content,
  ...engineVersion,
  ...clamav,
  ...textFunction,
  CUSTOM_PATTERNS: packedPatternsSchema,
  /** Set for the scanners that rescan. */
  SWEEPER_FUNCTION: name.optional(),
  /** Set for the direct scanner, which hands heavier ones over. */
  LIGHT_FILES_ONLY: z.literal('true').optional(),
});

export const textEnvironment = z.object({
  ...content,
  DEFINITIONS_BUCKET: name,
  CUSTOM_PATTERNS: packedPatternsSchema,
  /** A folder that holds the model's set. Without it, the set comes from the bucket. */
  MODEL_DIR: name.optional(),
  ONNX_RUNTIME_DIR: name,
  ORT_DISABLE_TELEMETRY: z.literal('1'),
});

/** The table holds the updater's lease. The local run has no stack. */
const updaterResources = { DEFINITIONS_BUCKET: name, SCANS_TABLE: name, STACK_ID: name.optional() };

export const modelEnvironment = z.object({
  ...updaterResources,
  /** Another hub than Hugging Face's. The construct never sets it. */
  HF_ENDPOINT: name.optional(),
});

export const fetcherEnvironment = z.object({ ...scanResources, ...outbound });

export const webhookEnvironment = z.object({
  ...scanResources,
  ...accountResources,
  ...outbound,
  WEBHOOK_DELAYS_SECONDS: z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(amount)),
});

export const sweeperEnvironment = z.object({
  ...scanResources,
  ...guardQueues,
  ...accountResources,
  ...definitionsResources,
});

export const guardEnvironment = z.object({ ...scanResources, ...guardResources, ...accountResources });

export const backfillEnvironment = z.object({
  ...scanResources,
  ...guardResources,
  BACKFILL_MAX_PENDING: amount,
});

export const definitionsEnvironment = z.object({
  ...definitionsResources,
  ...updaterResources,
  ...clamav,
  /** A private mirror. Without it, ClamAV's own is used. */
  DEFINITIONS_MIRROR: z.url().optional(),
  /** A folder of the operator's own signature files. */
  OWN_SIGNATURES_DIR: name.optional(),
  /** With "1", only a mirror on loopback is ever contacted. The construct never sets it. */
  SCANGATE_OFFLINE: z.string().optional(),
});

/** The stack's `Resources` output: all that the operator's commands need to know about a deployment. */
export const operatorResources = z.object({
  ...scanResources,
  ...accountResources,
  ...definitionsResources,
  ...content,
  DEAD_LETTER_QUEUE_URL: name,
  BASE_URL: z.url(),
  /** The most functions that all queues together run at once. */
  QUEUE_CONCURRENCY: amount.optional(),
  DEFINITIONS_FUNCTION: name,
  ...textFunction,
  MODEL_FUNCTION: name.optional(),
  ...guardQueues,
  GUARDS: guardsSchema.default([]),
  BACKFILL_FUNCTION: name.optional(),
  /** The roles that read guarded objects, and the keys that the first may decrypt with, separated by commas. */
  OBJECT_SCANNER_ROLE: name.optional(),
  TAGGER_ROLE: name.optional(),
  GUARD_KMS_KEYS: name.optional(),
});

/** A schema's variables as the construct has to supply them. */
export type Variables<Schema extends z.ZodType> = z.input<Schema>;
export type Environment<Schema extends z.ZodType> = z.output<Schema>;
