export const METRIC_NAMESPACE = 'Scangate';

/** Every metric has this one dimension, whose value names the deployment. */
export const METRIC_DIMENSION = 'service';

export type MetricName =
  | 'ScansAccepted'
  | 'ScansFinished'
  | 'ScansFailed'
  | 'ScanSeconds'
  | 'TextsChecked'
  | 'TextModelMissing'
  | 'CacheHits'
  | 'Detections'
  | 'EngineFailures'
  | 'ClamdRestarts'
  | 'ComprehendFallbacks'
  | 'PaidAnalysisDollars'
  | 'WebhooksDelivered'
  | 'WebhooksFailed'
  | 'Rescans'
  | 'RescansAbandoned'
  | 'VerdictsRevised'
  | 'Requeued'
  | 'ObjectsUnread'
  | 'ObjectsUntagged'
  | 'ObjectsUnpromoted'
  | 'GuardFailures'
  | 'BucketsWithoutEvents'
  | 'DefinitionsAgeHours'
  | 'DefinitionsUpdateFailures';
