import { createHash } from 'node:crypto';
import type * as z from 'zod';
import { Failure, outOfTime } from '../failure';
import type { Telemetry } from '../telemetry';

/** The SDK backs off between attempts. Throttling that outlasts them defers the scan. */
export const CLIENT_OPTIONS = {
  maxAttempts: 4,
  requestHandler: { connectionTimeout: 3000, socketTimeout: 15_000 },
};

const THROTTLING = /^(Throttling|TooManyRequests|ProvisionedThroughputExceeded)Exception$/;

/** Keeps the answers of paid calls about one file, so that a retry pays for none of them again. */
export interface PaidAnswers {
  read(callKey: string): Promise<unknown>;
  write(callKey: string, answer: unknown): Promise<void>;
}

export const NO_PAID_ANSWERS: PaidAnswers = { read: async () => undefined, write: async () => {} };

export interface CallContext {
  telemetry: Telemetry;
  paid: PaidAnswers;
  deadline: AbortSignal;
}

interface PaidCall<Answer> {
  operation: string;
  /** Everything that the answer depends on. */
  request: string | Uint8Array;
  answerSchema: z.ZodType<Answer>;
  send(options: { abortSignal: AbortSignal }): Promise<{ answer: unknown; dollars: number }>;
}

/** Reads the answer from the store if it was ever bought; otherwise buys it and stores it before going on. */
export async function payOnce<Answer>(
  { paid, deadline, telemetry }: CallContext,
  call: PaidCall<Answer>,
): Promise<Answer> {
  const key = `${call.operation}:${createHash('sha256').update(call.request).digest('base64url').slice(0, 22)}`;
  const stored = call.answerSchema.safeParse(await paid.read(key));
  if (stored.success) return stored.data;
  const { answer, dollars } = await call.send({ abortSignal: deadline });
  telemetry.recordMetric('PaidAnalysisDollars', dollars);
  const checked = call.answerSchema.parse(answer);
  // An answer that cost nothing is a refusal, which must not stand in for the next attempt.
  if (dollars > 0) await paid.write(key, checked);
  return checked;
}

/** Like Promise.all, but fails only once every call has ended, so that no bought answer goes unstored. */
export async function allStored<Calls extends readonly unknown[] | []>(calls: Calls) {
  await Promise.allSettled(calls);
  return Promise.all(calls);
}

export function serviceFailure(
  service: string,
  error: unknown,
  { deadline, telemetry }: CallContext,
): Failure {
  if (error instanceof Failure) return error;
  if (deadline.aborted) return outOfTime();
  const { name, code } = error as NodeJS.ErrnoException;
  telemetry.logger.warn('A content analysis call failed', { engine: service, error: code ?? name });
  return new Failure(
    'engine_unavailable',
    `${service} failed (${code ?? name}).`,
    THROTTLING.test(name) ? 'throttling' : 'outage',
  );
}
