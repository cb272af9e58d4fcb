import pTimeout from 'p-timeout';
import type { Transformer } from '../../inspect/engines/text/transformer/protocol';
import { logger, recordMetric } from '../aws/telemetry';
import { type Clock, MINUTE_MS, SECOND_MS } from '../time';

/** Leaves a request time for the fast pass. The loading goes on, for the next one. */
const WAIT_MS = 12 * SECOND_MS;

/** A set that does not load would otherwise be downloaded for every request. */
const RETRY_MS = MINUTE_MS;

export type ModelState =
  { transformer: Transformer; problem?: never } | { transformer?: never; problem: string };

/** Loads the model when it is first needed, and keeps it. */
export class ResidentModel {
  private loading: Promise<ModelState> | undefined;
  private retryAt = Number.POSITIVE_INFINITY;

  /** `load` resolves to undefined while there is no set yet. */
  constructor(
    private readonly load: () => Promise<Transformer | undefined>,
    private readonly clock: Clock = Date.now,
  ) {}

  /** Never rejects. */
  async state(): Promise<ModelState> {
    if (!this.loading || this.clock() >= this.retryAt) this.loading = this.tryLoading();
    const state = await pTimeout(this.loading, {
      milliseconds: WAIT_MS,
      fallback: (): ModelState => ({ problem: 'It is still loading.' }),
    });
    if (!state.transformer) recordMetric('TextModelMissing');
    return state;
  }

  private async tryLoading(): Promise<ModelState> {
    this.retryAt = Number.POSITIVE_INFINITY;
    try {
      const transformer = await this.load();
      if (transformer) return { transformer };
      this.retryAt = this.clock();
      return { problem: 'It has not been fetched yet.' };
    } catch (error) {
      logger.error('The text model did not load', { error });
      this.retryAt = this.clock() + RETRY_MS;
      return { problem: `It did not load: ${(error as Error).message.split('\n')[0]}` };
    }
  }
}
