import * as z from 'zod';
import { type DefinitionsStamp, definitionsStampSchema } from '../report/analysis';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time';

export const DEFAULT_MAX_AGE_DAYS = 7;

export const storedFileSchema = z.object({
  name: z.string().regex(/^[^./\\][^/\\]*$/),
  key: z.string(),
  sizeBytes: z.int(),
  sha256: z.string(),
});

/**
 * Names the published set of signature files. `version` is a ULID, so a later set sorts after an
 * earlier one, and it changes only when the files do: each change empties the malware cache.
 */
export const manifestSchema = definitionsStampSchema.extend({
  format: z.literal(1),
  /** Official definitions go stale; an operator's own signatures do not. */
  official: z.boolean(),
  /** Published by `serve --definitions`, and valid for such a run only. */
  fromFolder: z.boolean().optional(),
  files: z.array(storedFileSchema),
  /** The light set. Empty if there is none to be had, and absent if it has yet to be made. */
  lightFiles: z.array(storedFileSchema).optional(),
});

/** The mirror's answer. ClamAV's makers ask for Cloudflare's `cf-ray` id before they lift a block. */
const refusalSchema = z.object({ status: z.int(), cfRay: z.string().optional() });

export const updaterStateSchema = z.object({
  format: z.literal(1),
  /** The official databases so far, which may not make a whole set yet. */
  officialFiles: z.array(storedFileSchema),
  /** The operator's own signature files from the last import. */
  importedFiles: z.array(storedFileSchema),
  mirror: z
    .object({
      name: z.string(),
      /** freshclam.dat, in base64. */
      freshclamData: z.string().optional(),
      /** The end of the cool-down after a refusal. */
      retryAtMs: z.number().optional(),
      refusal: refusalSchema.optional(),
    })
    .optional(),
  /** While there is no official set: how many runs in a row have not brought one, and when to try again. */
  earlyRetry: z.object({ attempts: z.int(), notBeforeMs: z.number() }).optional(),
  /** The last set that passed the updater's check. */
  lastGood: manifestSchema.optional(),
  lastRun: z.object({ at: z.iso.datetime(), problem: z.string().optional() }).optional(),
});

/** The definitions function's event. Without `importFiles`, it asks the mirror. */
export const updateRequestSchema = z.object({
  importFiles: z.array(storedFileSchema).optional(),
  /** From the frequent schedule: ask the mirror only if `isEarlyRetryDue`. */
  earlyRetry: z.boolean().optional(),
  /** The caller waits for the outcome, and repeats a run that is deferred. */
  isAwaited: z.boolean().optional(),
});

export const updateOutcomeSchema = z.object({
  changed: z.boolean(),
  /** The set in use after the run. */
  manifest: manifestSchema.optional(),
  problem: z.string().optional(),
  isDeferred: z.boolean().optional(),
});

export type StoredFile = z.infer<typeof storedFileSchema>;
export type Manifest = z.infer<typeof manifestSchema>;
export type DefinitionsSet = Omit<Manifest, 'format' | 'version'>;
export type MirrorRefusal = z.infer<typeof refusalSchema>;
export type UpdaterState = z.infer<typeof updaterStateSchema>;
export type UpdateRequest = z.infer<typeof updateRequestSchema>;
export type UpdateOutcome = z.infer<typeof updateOutcomeSchema>;

export function isUsable(
  manifest: Manifest | undefined,
  maxAgeDays: number,
  now: number,
): manifest is Manifest {
  if (!manifest) return false;
  return !manifest.official || now - Date.parse(manifest.date) <= maxAgeDays * DAY_MS;
}

export const hasOfficialSet = (manifest: Manifest | undefined, maxAgeDays: number, now: number): boolean =>
  isUsable(manifest, maxAgeDays, now) && manifest.official;

export function isEarlyRetryDue(
  { earlyRetry, mirror }: UpdaterState,
  mirrorName: string,
  now: number,
): boolean {
  const coolDownEndMs = mirror?.name === mirrorName ? mirror.retryAtMs : undefined;
  return now >= Math.max(earlyRetry?.notBeforeMs ?? 0, coolDownEndMs ?? 0);
}

/** Doubles until the ordinary schedule comes sooner: downloading again and again gets an address blocked. */
export const earlyRetryDelayMs = (attempts: number): number =>
  Math.min(2 ** attempts * MINUTE_MS, 3 * HOUR_MS);

/** A few imported signatures find no more real malware than the test signature does, so results carry a warning. */
export const isTestOnly = ({ official, fromFolder }: Pick<Manifest, 'official' | 'fromFolder'>): boolean =>
  !official && !fromFolder;

export const stampOf = ({ version, date, testOnly }: Manifest): DefinitionsStamp => ({
  version,
  date,
  testOnly,
});

/** Having no definitions counts as having very old ones, so that one alarm covers both. */
export function ageHours(manifest: Manifest | undefined, now: number): number {
  return Math.max(0, manifest ? now - Date.parse(manifest.date) : 365 * DAY_MS) / HOUR_MS;
}

export const filesOf = (manifest: Manifest | undefined): StoredFile[] => [
  ...(manifest?.files ?? []),
  ...(manifest?.lightFiles ?? []),
];

export function sameFiles(one: StoredFile[], other: StoredFile[]): boolean {
  const describe = (files: StoredFile[]) => files.map(({ name, sha256 }) => `${name}/${sha256}`).sort();
  return describe(one).join() === describe(other).join();
}

/** Such as "daily" for daily.cvd, a patched daily.cld or a rebuilt daily.cud. Undefined for any file but ClamAV's own databases. */
export function officialDatabaseOf(fileName: string): string | undefined {
  return /^(main|daily|bytecode)\.c[vlu]d$/.exec(fileName)?.[1];
}

/** Such as "daily" for daily-27000.cvd.sign, the detached signature that ClamAV 1.5 checks daily.cvd against. */
export function signedDatabaseOf(fileName: string): string | undefined {
  return /^(main|daily|bytecode)-\d+\.cvd\.sign$/.exec(fileName)?.[1];
}
