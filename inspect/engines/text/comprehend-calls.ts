import { setTimeout as sleep } from 'node:timers/promises';
import {
  BatchDetectSentimentCommand,
  type ComprehendClient,
  DetectDominantLanguageCommand,
  DetectPiiEntitiesCommand,
  DetectToxicContentCommand,
  type LanguageCode,
} from '@aws-sdk/client-comprehend';
import * as z from 'zod';
import type { Sentiment } from '../../../core/contract/findings';
import { Failure } from '../../failure';
import { type CallContext, payOnce } from '../paid-call';
import { roundScore } from '../scores';
import { billedCharacters, type Excerpt } from './comprehend-budget';
import { unitsOf, writtenPlace } from './passages';
import type { Entity, Passage } from './types';

const DOLLARS_PER_CHARACTER = 0.0001 / 100;
const TOXICITY_BATCH = 10;
const SENTIMENT_BATCH = 25;
const BATCH_ATTEMPTS = 3;

const languagesSchema = z.array(z.object({ LanguageCode: z.string(), Score: z.number() }));
const toxicitySchema = z.object({
  Toxicity: z.number(),
  Labels: z.array(z.object({ Name: z.string(), Score: z.number() })),
});
const entitiesSchema = z.array(
  z.object({ Type: z.string(), Score: z.number(), BeginOffset: z.int(), EndOffset: z.int() }),
);
const sentimentsSchema = z.array(
  z.object({
    Index: z.int(),
    SentimentScore: z.object({
      Positive: z.number(),
      Negative: z.number(),
      Neutral: z.number(),
      Mixed: z.number(),
    }),
  }),
);

export type SegmentToxicity = z.infer<typeof toxicitySchema>;

const priceOf = (texts: string[]) => billedCharacters(texts) * DOLLARS_PER_CHARACTER;

function batches<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}

/** Comprehend's calls about one file, each paid for once. */
export class ComprehendCalls {
  constructor(
    private readonly client: ComprehendClient,
    private readonly context: CallContext,
  ) {}

  languages(Text: string) {
    return payOnce(this.context, {
      operation: 'language',
      request: Text,
      answerSchema: languagesSchema,
      send: async (options) => ({
        answer: (await this.client.send(new DetectDominantLanguageCommand({ Text }), options)).Languages,
        dollars: priceOf([Text]),
      }),
    });
  }

  async toxicity(segments: string[]): Promise<SegmentToxicity[]> {
    const results: SegmentToxicity[] = [];
    for (const batch of batches(segments, TOXICITY_BATCH)) {
      const command = new DetectToxicContentCommand({
        LanguageCode: 'en',
        TextSegments: batch.map((Text) => ({ Text })),
      });
      const answer = await payOnce(this.context, {
        operation: 'toxicity',
        request: JSON.stringify(batch),
        answerSchema: z.array(toxicitySchema).length(batch.length),
        send: async (options) => ({
          answer: (await this.client.send(command, options)).ResultList,
          dollars: priceOf(batch),
        }),
      });
      results.push(...answer);
    }
    return results;
  }

  async pii({ text: Text, passages }: Excerpt, language: string): Promise<Entity[]> {
    const command = new DetectPiiEntitiesCommand({ Text, LanguageCode: language as LanguageCode });
    const entities = await payOnce(this.context, {
      operation: `pii-${language}`,
      request: Text,
      answerSchema: entitiesSchema,
      send: async (options) => ({
        answer: (await this.client.send(command, options)).Entities,
        dollars: priceOf([Text]),
      }),
    });
    const inUnits = unitsOf(Text);
    return entities.map(({ Type, Score, BeginOffset, EndOffset }) => ({
      source: (passages[0] as Passage).source,
      type: Type,
      score: roundScore(Score),
      ...writtenPlace(passages, inUnits(BeginOffset), inUnits(EndOffset)),
    }));
  }

  /** The mean of the documents' scores, weighted by their lengths. */
  async sentiment(documents: string[], language: string): Promise<Sentiment['scores']> {
    const total = documents.reduce((length, text) => length + text.length, 0);
    const mean = { positive: 0, negative: 0, neutral: 0, mixed: 0 };
    for (let pending of batches(documents, SENTIMENT_BATCH)) {
      // A batch can succeed with some documents in its ErrorList. Only those are sent again.
      for (let attempt = 0; pending.length > 0; attempt++) {
        if (attempt === BATCH_ATTEMPTS)
          throw new Failure('engine_unavailable', 'Comprehend kept failing part of a sentiment batch.');
        if (attempt > 0) await sleep(100 * attempt);
        const results = await this.sentimentBatch(pending, language);
        for (const { Index, SentimentScore } of results) {
          const weight = (pending[Index]?.length ?? 0) / total;
          mean.positive += weight * SentimentScore.Positive;
          mean.negative += weight * SentimentScore.Negative;
          mean.neutral += weight * SentimentScore.Neutral;
          mean.mixed += weight * SentimentScore.Mixed;
        }
        pending = pending.filter((_, index) => !results.some(({ Index }) => Index === index));
      }
    }
    return mean;
  }

  private sentimentBatch(TextList: string[], language: string) {
    const command = new BatchDetectSentimentCommand({ TextList, LanguageCode: language as LanguageCode });
    return payOnce(this.context, {
      operation: `sentiment-${language}`,
      request: JSON.stringify(TextList),
      answerSchema: sentimentsSchema,
      send: async (options) => {
        const { ResultList = [] } = await this.client.send(command, options);
        const answered = TextList.filter((_, index) => ResultList.some(({ Index }) => Index === index));
        return { answer: ResultList, dollars: priceOf(answered) };
      },
    });
  }
}
