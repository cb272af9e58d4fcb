import * as z from 'zod';
import { IMAGE_CATEGORIES } from '../contract/vocabulary';

export const CONTENT_ENGINES = ['aws', 'builtin', 'off'] as const;
export type ContentEngine = (typeof CONTENT_ENGINES)[number];

const thresholdSchema = z.number().gt(0).max(1);

/** The score at which a category or label is flagged. Each engine has a scale of its own. */
export const DEFAULT_THRESHOLDS = {
  image: { aws: 0.8, builtin: 0.85 },
  text: { aws: 0.7, builtin: 0.5 },
} as const;

export const DEFAULT_BUDGET_IMAGES = 50;

export const DEFAULT_BUDGET_CHARACTERS = 10_000;
export const DEFAULT_OCR = { pages: 20, languages: ['eng'] };

/** A threshold that is left out takes the engine's own default. */
export const contentSettingsSchema = z.object({
  image: z.object({
    engine: z.enum(CONTENT_ENGINES),
    threshold: thresholdSchema.optional(),
    flaggedCategories: z.array(z.enum(IMAGE_CATEGORIES)),
    budgetImages: z.int().min(0).default(DEFAULT_BUDGET_IMAGES),
  }),
  text: z.object({
    engine: z.enum(CONTENT_ENGINES),
    threshold: thresholdSchema.optional(),
    budgetCharacters: z.int().min(0),
    /** Whether the transformer is expected to answer. */
    model: z.boolean().default(false),
    /** Only the functions that read text get the patterns themselves. The others need their types, and to see a change. */
    customTypes: z.array(z.string()).default([]),
    patternsDigest: z.string().optional(),
    ocr: z.object({ pages: z.int().min(0), languages: z.array(z.string()) }).default(DEFAULT_OCR),
  }),
});

export type ContentSettings = z.infer<typeof contentSettingsSchema>;
