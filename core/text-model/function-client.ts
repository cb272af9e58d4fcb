import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type * as z from 'zod';
import { type AwsAccess, withTimeouts } from '../aws/clients';
import { LIMITS } from '../contract/limits';
import { SECOND_MS } from '../time';
import type { TextEvent } from '../wiring/text-messages';

/** The function was reached, and failed. Its log says why. */
export class TextFunctionError extends Error {
  override readonly name = 'TextFunctionError';
}

export class TextFunction {
  private readonly lambda: LambdaClient;

  constructor(
    private readonly name: string,
    access: AwsAccess = {},
  ) {
    const silenceMs = (LIMITS.textFunctionSeconds + 5) * SECOND_MS;
    this.lambda = new LambdaClient({ ...withTimeouts(silenceMs), maxAttempts: 3, ...access });
  }

  async invoke<Reply>(event: TextEvent, schema: z.ZodType<Reply>, abortSignal?: AbortSignal): Promise<Reply> {
    const { Payload, FunctionError } = await this.lambda.send(
      new InvokeCommand({ FunctionName: this.name, Payload: JSON.stringify(event) }),
      { abortSignal },
    );
    const reply = JSON.parse(Payload?.transformToString() || 'null');
    if (FunctionError) throw new TextFunctionError(`The text function failed: ${reply?.errorMessage}`);
    return schema.parse(reply);
  }
}
