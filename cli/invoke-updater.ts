import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type * as z from 'zod';
import { awaitTurn } from '../core/updaters/turn';
import type { Operator } from './operator';

/** Runs the `definitions` or the `model` function, after any run that is under way. */
export function invokeUpdater<Outcome extends { isDeferred?: boolean; problem?: string }>(
  { lambdaAccess }: Operator,
  { name, functionName, request }: { name: string; functionName: string; request: object },
  outcomeSchema: z.ZodType<Outcome>,
): Promise<Outcome> {
  // One attempt: a run that broke off has had its turn at the mirror.
  const lambda = new LambdaClient({ ...lambdaAccess, maxAttempts: 1 });
  const command = new InvokeCommand({ FunctionName: functionName, Payload: JSON.stringify(request) });
  return awaitTurn(async () => {
    const { Payload, FunctionError } = await lambda.send(command);
    const answer = JSON.parse(Payload?.transformToString() ?? '{}');
    if (FunctionError) throw new Error(`The ${name} function failed: ${answer.errorMessage}`);
    return outcomeSchema.parse(answer);
  }, console.error);
}
