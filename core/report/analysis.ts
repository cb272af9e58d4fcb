// What the engines report on a file, as it is stored and cached. The API's fields are views of it.
import * as z from 'zod';
import {
  conditionSchema,
  findingSchema,
  piiSchema,
  scoreSchema,
  sentimentSchema,
  traitNameSchema,
  traitSchema,
} from '../contract/findings';
import {
  type AnalysisName,
  FAILURE_REASONS,
  type FailureReason,
  GAP_REASONS,
  SKIP_REASONS,
} from '../contract/vocabulary';
import { asAnalysisFailure, KINDS_OF, type StoredGap, statedFailure, storedGapSchema } from './gaps';

/** The list is cut, but has every name that was found. A name past the cut has lost its path. */
const storedFindingSchema = findingSchema.partial({ path: true });

const lists = {
  findings: z.array(storedFindingSchema),
  gaps: z.array(storedGapSchema),
  /** Sentences for `details`. Nothing is decided on them. */
  notes: z.array(z.string()).optional(),
};

const skippedSchema = z.object({
  status: z.literal('skipped'),
  /** A gap's reason, if there were things to look at and none could be. */
  reason: z.enum([...SKIP_REASONS, ...GAP_REASONS]),
  ...lists,
});

const failedSchema = z.object({
  status: z.literal('failed'),
  reason: z.enum(FAILURE_REASONS),
  engine: z.string().nullable(),
  ...lists,
});

const doneSchema = z.object({ status: z.literal('done'), engine: z.string().nullable(), ...lists });

/** What a file is, whichever analyses ran. */
export const outlineSchema = z.object({
  type: z.string(),
  mediaType: z.string(),
  partsTotal: z.int(),
  /** Without those that the file's own name gives it. */
  traits: z.array(traitSchema).optional(),
  /** Those that only some names would give it: see `nameTraits`. */
  dormantTraits: z.array(traitNameSchema).optional(),
});

export const definitionsStampSchema = z.object({
  version: z.string(),
  date: z.iso.datetime(),
  testOnly: z.boolean(),
});

const virusFacts = {
  definitions: definitionsStampSchema.optional(),
  /** Of the readers and tools that made it. A result without one, or with another, is not reused. */
  engineVersion: z.string().optional(),
};

export const virusAnalysisSchema = z.discriminatedUnion('status', [
  skippedSchema,
  failedSchema.extend(virusFacts),
  doneSchema.extend(virusFacts),
]);

export const imageAnalysisSchema = z.discriminatedUnion('status', [
  skippedSchema,
  failedSchema,
  doneSchema.extend({ confidence: scoreSchema, framesAnalysed: z.int(), framesTotal: z.int() }),
]);

export const textAnalysisSchema = z.discriminatedUnion('status', [
  skippedSchema,
  failedSchema,
  doneSchema.extend({
    engine: z.string(),
    /** The highest score of any passage. */
    toxicity: scoreSchema,
    pii: piiSchema,
    piiCounts: z.record(z.string(), z.int()).optional(),
    /** Those of the conditions that are searched for only on request. What the search missed is a gap. */
    searchedFor: z.array(conditionSchema).optional(),
    /** Those that were looked for only because the request named them. Plain `pii` or `trait` must not match them elsewhere. */
    askedFor: z.array(conditionSchema).optional(),
    /** Where there is hidden text, if the request asked. */
    traits: z.array(traitSchema).optional(),
    sentiment: sentimentSchema,
    /** The dominant one, if any could be detected. */
    language: z.string().nullable().optional(),
    /** The text model that judged it, if one did. */
    model: z.string().nullable().optional(),
    charactersRead: z.int(),
    charactersSent: z.int(),
  }),
]);

export const analysesSchema = z.object({
  virus: virusAnalysisSchema,
  nsfw: imageAnalysisSchema,
  text: textAnalysisSchema,
});

export type Outline = z.infer<typeof outlineSchema>;
export type StoredFinding = z.infer<typeof storedFindingSchema>;
export type DefinitionsStamp = z.infer<typeof definitionsStampSchema>;
export type SkippedAnalysis = z.infer<typeof skippedSchema>;
export type FailedAnalysis = z.infer<typeof failedSchema>;
export type VirusAnalysis = z.infer<typeof virusAnalysisSchema>;
export type ScannedVirusAnalysis = Exclude<VirusAnalysis, SkippedAnalysis>;
export type ImageAnalysis = z.infer<typeof imageAnalysisSchema>;
export type TextAnalysis = z.infer<typeof textAnalysisSchema>;
export type DoneTextAnalysis = Extract<TextAnalysis, { status: 'done' }>;
export type Analyses = z.infer<typeof analysesSchema>;
export type Analysis = Analyses[AnalysisName];

export const skipped = (reason: SkippedAnalysis['reason']): SkippedAnalysis => ({
  status: 'skipped',
  reason,
  findings: [],
  gaps: [],
});

/** An analysis that read none of the file. One whose file never arrived has no gap to show. */
export function failed(
  name: AnalysisName,
  reason: FailureReason,
  engine: string | null = null,
): FailedAnalysis {
  const cause = asAnalysisFailure(reason);
  const transient = cause === 'engine_unavailable' ? 'outage' : undefined;
  const gaps: StoredGap[] = cause
    ? [{ reason: cause, path: [], affects: KINDS_OF[name], fails: true, transient }]
    : [];
  return { status: 'failed', reason, engine, findings: [], gaps };
}

/** Gives a malware scan the status that its lists call for: a match wins over any failure. */
export function settleVirus(virus: Omit<ScannedVirusAnalysis, 'status'>): ScannedVirusAnalysis {
  const { engine, findings, gaps, notes, definitions, engineVersion } = virus;
  const facts = { engine, findings, gaps, notes, definitions, engineVersion };
  const reason = findings.length === 0 && statedFailure(gaps);
  return reason ? { status: 'failed', reason, ...facts } : { status: 'done', ...facts };
}
