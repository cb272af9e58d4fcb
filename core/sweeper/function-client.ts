import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { withTimeouts } from '../aws/clients';
import { logger } from '../aws/telemetry';
import type { EntryKey } from '../results/cache-entry';
import { SECOND_MS } from '../time';

/** A scanner may not list a file's scans, so it has the sweeper revise them. */
export class SweeperFunction {
  private readonly lambda = new LambdaClient(withTimeouts(10 * SECOND_MS));

  constructor(private readonly name: string) {}

  /** Never fails the caller: the entry says what is pending, and the next sweep finds it. */
  async sweepEntry({ accountId, hash }: EntryKey): Promise<void> {
    const Payload = JSON.stringify({ file: { accountId, hash } });
    await this.lambda
      .send(new InvokeCommand({ FunctionName: this.name, InvocationType: 'Event', Payload }))
      .catch((error: unknown) => logger.warn('Left to the next sweep', { error }));
  }
}
