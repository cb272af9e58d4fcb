import { AsyncLocalStorage } from 'node:async_hooks';
import { Logger } from '@aws-lambda-powertools/logger';
import type { LogItemExtraInput, LogItemMessage } from '@aws-lambda-powertools/logger/types';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { METRIC_NAMESPACE, type MetricName } from '../wiring/metric-names';

/** A local function serves several requests at once. */
export const requestIds = new AsyncLocalStorage<string>();

class RequestLogger extends Logger {
  protected override processLogItem(level: number, message: LogItemMessage, extra: LogItemExtraInput): void {
    const requestId = requestIds.getStore();
    super.processLogItem(
      level,
      message,
      requestId ? ([...extra, { requestId }] as LogItemExtraInput) : extra,
    );
  }
}

/** Log ids and reasons only: never a key, a caller's URL, metadata or file content. */
export const logger = new RequestLogger();

const metrics = new Metrics({ namespace: METRIC_NAMESPACE });

/** Written at once, so that a function that is killed or frozen loses none. */
export function recordMetric(name: MetricName, value = 1): void {
  metrics.singleMetric().addMetric(name, MetricUnit.NoUnit, value);
}
