import sharp from 'sharp';
import { TOXIC_LABELS } from '../../core/contract/vocabulary';

/** Its message is the name of AWS's exception. */
export class Refusal extends Error {}

function demand(condition: unknown, exception: string): asserts condition {
  if (!condition) throw new Refusal(exception);
}

/** Part of model 7's taxonomy. */
const PARENT_LABELS: Record<string, string> = {
  'Explicit Nudity': 'Explicit',
  'Female Swimwear or Underwear': 'Swimwear or Underwear',
  'Kissing on the Lips': 'Non-Explicit Nudity of Intimate parts and Kissing',
  'Blood & Gore': 'Graphic Violence',
  'Graphic Violence': 'Violence',
  Weapons: 'Violence',
};

const lineage = (name: string): string[] =>
  PARENT_LABELS[name] ? [name, ...lineage(PARENT_LABELS[name])] : [name];
const codePoints = (text: string) => [...text].length;

export const defaultAnswers = () => ({
  /** Confidence from 0 to 100, by label. Ancestors are added. */
  moderation: (_image: Buffer): Record<string, number> | Promise<Record<string, number>> => ({}),
  language: (text: string): string => (/[\u3040-\u30ff]/.test(text) ? 'ja' : 'en'),
  /** Scores by label, and `Toxicity`. What is left out is low. */
  toxicity: (text: string): Record<string, number> =>
    /\bidiot\b/i.test(text) ? { Toxicity: 0.93, INSULT: 0.9 } : {},
  /** A pattern for each type of entity. */
  pii: { EMAIL: /\w[\w.]{0,63}@[\w.]+\w/g, NAME: /Jane Doe/g } as Record<string, RegExp>,
  sentiment: (_text: string) => ({ Positive: 0.05, Negative: 0.1, Neutral: 0.84, Mixed: 0.01 }),
});

export type Answers = ReturnType<typeof defaultAnswers>;

/** Checks one document against Comprehend's limits, and returns its billed units. */
function unitsFor(text: string, maxBytes: number): number {
  demand(typeof text === 'string' && text !== '' && !/\p{Surrogate}/u.test(text), 'InvalidRequestException');
  demand(Buffer.byteLength(text) <= maxBytes, 'TextSizeLimitExceededException');
  return Math.max(3, Math.ceil(codePoints(text) / 100));
}

const sum = (numbers: number[]) => numbers.reduce((total, next) => total + next, 0);
const demandLanguage = (code: string, offered: string) =>
  demand(offered.split(' ').includes(code), 'UnsupportedLanguageException');

/** The fields of all five requests. Each has only its own. */
export interface Input {
  Image: { Bytes: string };
  MinConfidence?: number;
  Text: string;
  TextSegments: { Text: string }[];
  TextList: string[];
  LanguageCode: string;
}

export const OPERATIONS = {
  async DetectModerationLabels({ Image, MinConfidence = 50 }: Input, answers: Answers) {
    const image = Buffer.from(Image.Bytes, 'base64');
    demand(image.length <= 5_242_880, 'ImageTooLargeException');
    const meta = await sharp(image)
      .metadata()
      .catch(() => undefined);
    demand(
      meta && ['jpeg', 'png'].includes(meta.format) && meta.space !== 'cmyk',
      'InvalidImageFormatException',
    );
    demand(Math.min(meta.width, meta.height) >= 80, 'InvalidParameterException');
    demand(Math.max(meta.width, meta.height) <= 10_000, 'ImageTooLargeException');
    const ModerationLabels = Object.entries(await answers.moderation(image))
      .filter(([, Confidence]) => Confidence >= MinConfidence)
      .flatMap(([label, Confidence]) =>
        lineage(label).map((Name) => ({
          Name,
          Confidence,
          ParentName: PARENT_LABELS[Name] ?? '',
          TaxonomyLevel: lineage(Name).length,
        })),
      );
    return { units: 1, output: { ModerationLabels, ModerationModelVersion: '7.0' } };
  },

  DetectDominantLanguage({ Text }: Input, answers: Answers) {
    const units = unitsFor(Text, 100_000);
    demand(codePoints(Text) >= 20, 'InvalidRequestException');
    return { units, output: { Languages: [{ LanguageCode: answers.language(Text), Score: 0.99 }] } };
  },

  DetectToxicContent({ TextSegments, LanguageCode }: Input, answers: Answers) {
    demandLanguage(LanguageCode, 'en');
    demand(TextSegments.length >= 1 && TextSegments.length <= 10, 'InvalidRequestException');
    const units = sum(TextSegments.map(({ Text }) => unitsFor(Text, 1000)));
    const ResultList = TextSegments.map(({ Text }) => {
      const scores = answers.toxicity(Text);
      return {
        Toxicity: scores.Toxicity ?? 0.03,
        Labels: TOXIC_LABELS.map((Name) => ({ Name, Score: scores[Name] ?? 0.02 })),
      };
    });
    return { units, output: { ResultList } };
  },

  DetectPiiEntities({ Text, LanguageCode }: Input, answers: Answers) {
    demandLanguage(LanguageCode, 'en es');
    const units = unitsFor(Text, 100_000);
    const Entities = Object.entries(answers.pii).flatMap(([Type, pattern]) =>
      [...Text.matchAll(pattern)].map((match) => {
        const BeginOffset = codePoints(Text.slice(0, match.index));
        return { Type, Score: 0.999912, BeginOffset, EndOffset: BeginOffset + codePoints(match[0]) };
      }),
    );
    return { units, output: { Entities } };
  },

  BatchDetectSentiment({ TextList, LanguageCode }: Input, answers: Answers, failsFirst: boolean) {
    demandLanguage(LanguageCode, 'ar de en es fr hi it ja ko pt zh zh-TW');
    demand(TextList.length >= 1, 'InvalidRequestException');
    demand(TextList.length <= 25, 'BatchSizeLimitExceededException');
    const failed = Number(failsFirst);
    const units = sum(TextList.map((text) => unitsFor(text, 5000)).slice(failed));
    const results = TextList.map((text, Index) => {
      const SentimentScore = answers.sentiment(text);
      const [strongest = ''] = Object.entries(SentimentScore).sort((a, b) => b[1] - a[1])[0] ?? [];
      return { Index, Sentiment: strongest.toUpperCase(), SentimentScore };
    });
    const ErrorList = failsFirst
      ? [{ Index: 0, ErrorCode: 'INTERNAL_SERVER_ERROR', ErrorMessage: 'Try again.' }]
      : [];
    return { units, output: { ResultList: results.slice(failed), ErrorList } };
  },
};

export type Operation = keyof typeof OPERATIONS;
