export const HEADERS = {
  apiKey: 'x-api-key',
  error: 'x-scangate-error',
  idempotencyKey: 'idempotency-key',
  ignored: 'x-scangate-ignored',
  requestId: 'x-request-id',
  scanId: 'x-scan-id',
  scanReason: 'x-scan-reason',
  warning: 'x-scangate-warning',
} as const;

export const TEST_DEFINITIONS_WARNING =
  'Scanned with a test signature only, and any imported ones: real malware is not detected. Do not rely on this verdict.';
