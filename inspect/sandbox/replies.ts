// The sandbox has parsed a stranger's file, so what it replies is checked and bounded like any other input.

import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { scoreSchema, sentimentSchema, traitNameSchema } from '../../core/contract/findings';
import { LIMITS, MB } from '../../core/contract/limits';
import {
  ANALYSIS_FAILURES,
  GAP_REASONS,
  IMAGE_CATEGORIES,
  REMOVED_NAMES,
  TOXIC_LABELS,
} from '../../core/contract/vocabulary';
import { THUMBNAIL_BYTES } from '../engines/images/types';
import { MAX_PASSAGE_UNITS } from '../engines/text/passages';
import { ORIGINS } from '../formats/format';
import { ENCODINGS } from '../formats/hidden/carrier';
import { UNPACK_LIMITS } from '../limits';
import { PREVIEW_LIMITS } from '../preview/limits';
import type { JobInput, JobOutput, Jobs, Unpacked, UnpackRequest } from './protocol';

/** The longest is the list of an archive with as many members as are allowed. */
export const MAX_REPLY_BYTES = 64 * MB;

const count = z.int().min(0);
const flag = z.boolean().optional();
const word = z.string().max(100);
const name = z.string().max(LIMITS.filenameCharacters);
const many = <Item extends z.ZodType>(item: Item) => z.array(item).max(2 * UNPACK_LIMITS.members);
const few = <Item extends z.ZodType>(item: Item) => z.array(item).max(LIMITS.listEntries);

const failure = z.object({ reason: z.enum(GAP_REASONS), note: z.string().max(300) });
const outcome = { gaps: few(z.enum(GAP_REASONS)), failure: failure.optional() };

const identity = z.object({
  type: word,
  mediaType: word,
  format: count,
  unsupported: few(z.enum(['nsfw', 'text'])).optional(),
  traits: few(traitNameSchema).optional(),
  ...{ isContainer: flag, isDocument: flag, embedsFiles: flag, isMacroProject: flag, isBinaryData: flag },
  ...{ canUnpack: z.boolean(), hasTraits: z.boolean(), hasText: z.boolean(), hasPictures: z.boolean() },
  canRebuild: z.boolean(),
});

const storedPart = z.object({
  path: z.string(),
  sizeBytes: count,
  declaredType: name.optional(),
  digest: z.base64().length(44),
});

const unpacked = z.object({
  parts: many(
    z.object({
      name: name.optional(),
      stored: storedPart.optional(),
      isStructure: flag,
      isDecryptedCopy: flag,
      origin: z.enum(ORIGINS).optional(),
      otherNames: few(name).optional(),
    }),
  ),
  traits: many(z.object({ name: traitNameSchema, member: name.optional() })),
  gaps: many(z.object({ reason: z.enum(ANALYSIS_FAILURES), name: name.optional() })),
  identity: identity.optional(),
  failure: failure.optional(),
  isOverBudget: z.boolean(),
});

const scores = z.partialRecord(z.enum(IMAGE_CATEGORIES), z.number().min(0).max(1.001));

const frame = z.object({
  // It names a file.
  digest: z.hex().length(64),
  scores: scores.optional(),
  thumbnail: z
    .base64()
    .length((THUMBNAIL_BYTES * 4) / 3)
    .optional(),
});

const entity = z.object({
  source: count,
  type: word,
  score: scoreSchema,
  beginOffset: count,
  endOffset: count,
});

const offsets = z.array(count).max(MAX_PASSAGE_UNITS);
const passages = many(
  z.object({
    ...{ source: count, index: count, offset: count, endOffset: count },
    map: z.object({ anchors: offsets, starts: offsets, ends: offsets }).optional(),
    hasWords: z.boolean(),
    text: z.string().max(MAX_PASSAGE_UNITS),
    lead: z.string().max(MAX_PASSAGE_UNITS),
    language: word.optional(),
    hasEnglish: z.boolean(),
    toxicity: z.number(),
    entities: z.array(entity).max(MAX_PASSAGE_UNITS),
  }),
);

const OUTPUTS: { [Name in keyof Jobs]: z.ZodType<JobOutput<Name>> } = {
  warm: z.null(),
  identify: z.object({
    identity,
    embedded: many(
      z.object({
        name,
        start: count,
        end: count,
        isGuess: flag,
        prefix: word.optional(),
        declaredType: word.optional(),
        encoding: z.enum(ENCODINGS).optional(),
      }),
    ).nullable(),
  }),
  unpack: unpacked,
  cutOut: unpacked,
  findTraits: few(
    z.object({ names: few(traitNameSchema), dormant: few(traitNameSchema), failure: failure.optional() }),
  ),
  readPictures: z.object({ frames: many(frame), framesAnalysed: count, framesTotal: count, ...outcome }),
  scoreJpeg: scores,
  readText: z.object({
    ...{ characters: count, letters: count, passageCount: count, pagesRecognised: count },
    ...{ hiddenCharacters: count, hasHiddenText: z.boolean() },
    pii: z.object({ entities: many(entity), counts: many(z.object({ source: count, type: word, count })) }),
    languages: few(z.object({ source: count, language: word, passages: count, characters: count })),
    ranked: z.object({
      toxicity: passages,
      foreign: passages,
      pii: passages,
      sentiment: passages,
      names: passages,
    }),
    ...outcome,
  }),
  drawPreview: z.object({
    ...outcome,
    pictures: few(z.base64().startsWith('/9j/').max(PREVIEW_LIMITS.base64Bytes)),
  }),
  cutExcerpts: many(z.object({ text: z.string(), finding: word.nullable() })).refine(
    (pieces) => JSON.stringify(pieces).length < 10 * PREVIEW_LIMITS.characters,
  ),
  rebuild: z.object({ type: z.string().regex(/^[a-z]{3,4}$/), removed: few(z.enum(REMOVED_NAMES)) }),
  joinTexts: z.object({ redacted: z.record(z.string().regex(/^[A-Z\d_]{1,60}$/), count) }),
  judgeText: z.object({
    scores: few(
      z.object({
        ...{ index: count, source: count, language: word.optional() },
        score: scoreSchema,
        labels: few(z.enum(TOXIC_LABELS)),
      }),
    ),
    sentiment: sentimentSchema.shape.scores,
  }),
};

/** The sandbox names the tools that it has running, so that they can be ended with it. */
export const messageSchema = z.union([
  z.object({ toolPids: few(z.int().min(2)) }),
  z.object({ rssBytes: count, failure }),
  z.object({ rssBytes: count, output: z.unknown() }),
]);

export type SandboxMessage = z.infer<typeof messageSchema>;

/** The scanner hands these files to clamd and to 7-Zip, so none may lead out of the job's folder. */
function holdsToRequest({ parts }: Unpacked, { dir, budget }: UnpackRequest): boolean {
  const files = parts.flatMap(({ stored }) => stored ?? []);
  const isStored = ({ path, sizeBytes }: (typeof files)[number]) => {
    const stats = path === join(dir, basename(path)) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
    return stats?.isFile() && stats.size === sizeBytes;
  };
  return (
    parts.length <= Math.max(budget.members, 0) &&
    files.reduce((bytes, { sizeBytes }) => bytes + sizeBytes, 0) <= Math.max(budget.bytes, 0) &&
    files.every(isStored)
  );
}

/** The scanner uploads that file, so it must be no link to another. */
const hasWritten = (_output: unknown, { to }: { to: string }): boolean =>
  lstatSync(to, { throwIfNoEntry: false })?.isFile() === true;

const CHECKS: { [Name in keyof Jobs]?: (output: JobOutput<Name>, input: JobInput<Name>) => boolean } = {
  unpack: holdsToRequest,
  cutOut: holdsToRequest,
  drawPreview: ({ pictures }, { most }) => pictures.length <= most,
  rebuild: hasWritten,
  joinTexts: hasWritten,
  findTraits: (results, files) => results.length === files.length,
};

/** Undefined unless it is an answer to this job. */
export function parseOutput<Name extends keyof Jobs>(
  job: Name,
  input: JobInput<Name>,
  untrustedOutput: unknown,
): { output: JobOutput<Name> } | undefined {
  const schema: z.ZodType<JobOutput<Name>> = OUTPUTS[job];
  const parsed = schema.safeParse(untrustedOutput);
  return parsed.success && (CHECKS[job]?.(parsed.data, input) ?? true) ? { output: parsed.data } : undefined;
}
