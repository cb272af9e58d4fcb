import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { METRIC_NAMESPACE, type MetricName } from '../wiring/metric-names';

/** Log ids and reasons only: never a key, a caller's URL, metadata or file content. */
export const logger = new Logger();

const metrics = new Metrics({ namespace: METRIC_NAMESPACE });

/** Written at once, so that a function that is killed or frozen loses none. */
export function recordMetric(name: MetricName, value = 1): void {
  metrics.singleMetric().addMetric(name, MetricUnit.NoUnit, value);
}
