import * as z from 'zod';
import { CONDITIONS } from './conditions';
import {
  ANALYSIS_NAMES,
  FINDING_KINDS,
  GAP_REASONS,
  IMAGE_CATEGORIES,
  PII_TYPES,
  type PiiType,
  SECRET_TYPES,
  SENTIMENTS,
  TOXIC_LABELS,
  TRAITS,
} from './vocabulary';

export const scoreSchema = z.number().min(0).max(1);

export const fileHashSchema = z.string().regex(/^sha256:[0-9a-f]{64}$/);
export const analysisNameSchema = z.enum(ANALYSIS_NAMES);
export const conditionSchema = z.enum(CONDITIONS);
export const customConditionSchema = z.templateLiteral(['pii:CUSTOM_', z.string().regex(/^[A-Z\d_]{1,32}$/)]);
/** `true` stands for whatever is found. */
export const redactionSchema = z.union([
  z.boolean(),
  z.array(z.union([conditionSchema, customConditionSchema])),
]);
export const findingKindSchema = z.enum(FINDING_KINDS);
export const gapReasonSchema = z.enum(GAP_REASONS);
export const traitNameSchema = z.enum(TRAITS);
export const piiTypeSchema = z.enum(PII_TYPES);
export const secretTypeSchema = z.enum(SECRET_TYPES);

/** A type that Comprehend adds must not make a stored result unreadable. */
const anyPiiTypeSchema: z.ZodType<PiiType | (string & {})> = z.union([piiTypeSchema, z.string()]);

/** The names of the parts that lead to something, from the outside in. The file itself is `[]`. */
export const pathSchema = z.array(z.string());

export const findingSchema = z.strictObject({
  kind: findingKindSchema,
  name: z
    .union([piiTypeSchema, secretTypeSchema, z.string()])
    .describe('The signature, category, label or type. Never the matched text.'),
  path: pathSchema,
  count: z
    .int()
    .min(1)
    .describe('Flagged frames or passages, PII entities or secrets, in this part. 1 for malware.'),
});

export const traitSchema = z.strictObject({ name: traitNameSchema, path: pathSchema });

/** What an analysis should have looked at, and did not. */
export const gapSchema = z.strictObject({
  analysis: analysisNameSchema,
  reason: gapReasonSchema,
  path: pathSchema,
  affects: z.array(conditionSchema).describe('The conditions that were not looked for there.'),
});

export const toxicSchema = z.strictObject({ labels: z.array(z.enum(TOXIC_LABELS)), maxScore: scoreSchema });

/** Offsets count code points, and the end is exclusive. The matched text is never kept. */
export const piiEntitySchema = z.strictObject({
  type: anyPiiTypeSchema,
  score: scoreSchema,
  beginOffset: z.int().min(0),
  endOffset: z.int().min(0),
  path: pathSchema.optional().describe('Only for an entity in a part, in whose text the offsets then count.'),
});

export const piiSchema = z.strictObject({ entities: z.array(piiEntitySchema), count: z.int().min(0) });

export const sentimentSchema = z.strictObject({
  dominant: z.enum(SENTIMENTS),
  scores: z.strictObject({
    positive: scoreSchema,
    negative: scoreSchema,
    neutral: scoreSchema,
    mixed: scoreSchema,
  }),
});

export const virusResultSchema = z.strictObject({ clean: z.boolean(), signature: z.string().nullable() });

export const nsfwResultSchema = z.strictObject({
  clean: z.boolean(),
  categories: z.array(z.enum(IMAGE_CATEGORIES)),
  confidence: scoreSchema,
});

export const textResultSchema = z.strictObject({
  clean: z.boolean(),
  toxic: toxicSchema,
  pii: piiSchema,
  sentiment: sentimentSchema,
});

export type Finding = z.infer<typeof findingSchema>;
export type Trait = z.infer<typeof traitSchema>;
export type Gap = z.infer<typeof gapSchema>;
export type PiiEntity = z.infer<typeof piiEntitySchema>;
export type Sentiment = z.infer<typeof sentimentSchema>;
export type VirusResult = z.infer<typeof virusResultSchema>;
export type NsfwResult = z.infer<typeof nsfwResultSchema>;
export type TextResult = z.infer<typeof textResultSchema>;
