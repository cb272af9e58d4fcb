import { hash } from 'node:crypto';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import * as z from 'zod';
import { LIMITS } from '../core/contract/limits';
import { IMAGE_CATEGORIES } from '../core/contract/vocabulary';
import {
  CONTENT_ENGINES,
  type ContentSettings,
  DEFAULT_BUDGET_CHARACTERS,
  DEFAULT_BUDGET_IMAGES,
  DEFAULT_OCR,
} from '../core/wiring/content-settings';
import { OCR_LANGUAGES } from '../core/wiring/ocr-languages';
import { oidcSchema } from '../core/wiring/oidc';
import { customPatterns } from './custom-patterns';
import type { ScanServiceProps } from './props';
import { PropsError } from './props-error';

const RETRIES = LIMITS.webhookAttempts - 1;
const LOG_PERIODS = Object.values(RetentionDays).filter((days) => typeof days === 'number' && days < 9999);

/** Each adds to the layer's size, and to the time and memory that a page takes. */
const MAX_OCR_LANGUAGES = 4;

const engine = z
  .enum(CONTENT_ENGINES)
  .default('aws')
  .describe(`one of ${CONTENT_ENGINES.join(', ')}`);
const threshold = z.number().gt(0).max(1).optional().describe('a score above 0 and up to 1, such as 0.8');
const origin = z.string().regex(/^(\*|https?:\/\/(\*\.)?[a-z0-9.-]+(:\d+)?)$/);

const nearWord = z.string().regex(/[\p{L}\p{N}]/u);

/** Each description ends the sentence "Set it to …". */
const settingsSchema = z.strictObject({
  imageEngine: engine,
  textEngine: engine,
  textModel: z.boolean().default(true).describe('true or false'),
  textModelDir: z.string().min(1).optional().describe("the path of a folder with the text model's files"),
  imageThreshold: threshold,
  toxicityThreshold: threshold,
  flaggedCategories: z
    .array(z.enum(IMAGE_CATEGORIES))
    .min(1)
    .default([...IMAGE_CATEGORIES])
    .describe(`a list of one or more of ${IMAGE_CATEGORIES.join(', ')}, or set imageEngine to off`),
  policies: z
    .record(z.string(), z.unknown())
    .default({})
    .describe('an object of policies by name, such as {"avatars": {"allow_types": ["image/*"]}}'),
  guardedBuckets: z
    .array(z.looseObject({ bucketName: z.string().min(1) }))
    .default([])
    .describe(
      'a list of buckets with their options, such as [{"bucketName": "uploads", "prefixes": ["in/"]}]',
    ),
  rekognitionBudgetImages: z
    .int()
    .min(1)
    .max(1000)
    .default(DEFAULT_BUDGET_IMAGES)
    .describe('a whole number from 1 to 1000, or set imageEngine to builtin'),
  comprehendBudgetCharacters: z
    .int()
    .min(900)
    .max(1_000_000)
    .default(DEFAULT_BUDGET_CHARACTERS)
    .describe(
      'a whole number from 900 (three calls at their minimum) to 1000000, or set textEngine to builtin',
    ),
  customPatterns: z
    .array(
      z.strictObject({
        name: z.string().regex(/^[A-Za-z]\w{0,31}$/),
        regex: z.string(),
        near: z.union([nearWord, z.array(nearWord).min(1)]).optional(),
      }),
    )
    .max(20)
    .default([])
    .describe(
      'a list of up to 20 of {name, regex, near?}: a name of up to 32 letters, digits and "_", the regex as a string, and a word or a list of words',
    ),
  ocrPages: z
    .int()
    .min(0)
    .max(1000)
    .default(DEFAULT_OCR.pages)
    .describe('a whole number up to 1000, or 0 to turn OCR off'),
  ocrLanguages: z
    .array(z.enum(OCR_LANGUAGES))
    .transform((codes) => [...new Set(codes)].filter((code) => code !== 'eng').sort())
    .refine((codes) => codes.length <= MAX_OCR_LANGUAGES)
    .default([])
    .describe(
      `a list of up to ${MAX_OCR_LANGUAGES} of Tesseract's language codes besides English, such as ["deu", "fra", "chi_sim"]`,
    ),
  fileRetentionHours: z.number().min(0).max(8760).default(24).describe('a number of hours from 0 to 8760'),
  reviewRetentionDays: z.number().min(0).max(365).default(7).describe('a number of days from 0 to 365'),
  resultRetentionDays: z
    .number()
    .gt(0)
    .max(36_500)
    .default(90)
    .describe('a number of days above 0, up to 36500'),
  webhookDelaysSeconds: z
    .array(z.int().min(0).max(86_400))
    .length(RETRIES)
    .default([5, 30, 300, 1800, 7200])
    .describe(`a list of ${RETRIES} whole numbers of seconds, each up to 86400`),
  maxDefinitionsAgeDays: z
    .number()
    .min(2)
    .default(7)
    .describe('2 days or more, because ClamAV publishes about once a day'),
  definitionsMirror: z
    .url()
    .regex(/^https?:\/\/[^\s@?#]+$/)
    .optional()
    .describe('an address with no password or query, such as https://mirror.example.com/clamav'),
  signaturesDir: z.string().min(1).optional().describe('the path of a folder of ClamAV signature files'),
  uploadOrigins: z
    .array(origin)
    .default([])
    .describe('a list of origins with no path, such as ["https://app.example.com"]'),
  oidc: oidcSchema
    .optional()
    .describe(
      '{issuer, clientId, clientSecretName?}: an HTTPS address, and the name of a secret in Secrets Manager',
    ),
  scannerConcurrency: z.int().min(2).max(1000).default(10).describe('a whole number from 2 to 1000'),
  // The pings must arrive together, so they are the targets of one EventBridge rule, which can have five.
  keepWarm: z
    .union([z.boolean(), z.int().min(0).max(5)])
    .default(true)
    .describe('true, false, or a whole number from 0 to 5'),
  logRetentionDays: z
    .literal(LOG_PERIODS as RetentionDays[])
    .default(30)
    .describe(`one of ${LOG_PERIODS.join(', ')}`),
  alarmEmail: z.email().optional().describe('one e-mail address, such as ops@example.com'),
  dailySpendAlarmDollars: z.number().gt(0).default(10).describe('a number of dollars above 0'),
} satisfies Record<keyof ScanServiceProps, z.ZodType>);

export type Settings = z.output<typeof settingsSchema>;

function explain(issue: z.core.$ZodIssue | undefined, props: ScanServiceProps): string {
  const known = Object.keys(settingsSchema.shape).join(', ');
  if (issue?.code === 'unrecognized_keys')
    return `ScanService has no prop "${issue.keys[0]}". Its props are ${known}.`;
  const name = issue?.path[0] as keyof ScanServiceProps | undefined;
  if (!name) return `ScanService's props must be an object with any of ${known}.`;
  return `ScanService's ${name} cannot be ${JSON.stringify(props[name], (key, value) => (key === 'clientSecret' ? '…' : value))}. Set it to ${settingsSchema.shape[name].description}.`;
}

export function resolveSettings(props: ScanServiceProps): Settings {
  const { data: settings, error } = settingsSchema.safeParse(props);
  if (!settings) throw new PropsError(explain(error.issues[0], props));
  const { fileRetentionHours: hours, reviewRetentionDays: days } = props;
  return days === undefined && hours !== undefined
    ? { ...settings, reviewRetentionDays: hours / 24 }
    : settings;
}

export const usesTextModel = ({ textEngine, textModel }: Settings): boolean =>
  textModel && textEngine !== 'off';

export function contentSettings(settings: Settings): ContentSettings {
  const flaggedCategories = IMAGE_CATEGORIES.filter((category) =>
    settings.flaggedCategories.includes(category),
  );
  const patterns = customPatterns(settings);
  return {
    image: {
      engine: settings.imageEngine,
      threshold: settings.imageThreshold,
      flaggedCategories,
      budgetImages: settings.rekognitionBudgetImages,
    },
    text: {
      engine: settings.textEngine,
      threshold: settings.toxicityThreshold,
      budgetCharacters: settings.comprehendBudgetCharacters,
      model: usesTextModel(settings),
      customTypes: [...new Set(patterns.map(({ type }) => type))],
      patternsDigest:
        patterns.length > 0 ? hash('sha256', JSON.stringify(patterns), 'base64').slice(0, 16) : undefined,
      ocr: { pages: settings.ocrPages, languages: [...DEFAULT_OCR.languages, ...settings.ocrLanguages] },
    },
  };
}
