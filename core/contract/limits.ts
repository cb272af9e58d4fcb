export const KB = 1024;
export const MB = 1024 * KB;

/** A value exactly at a limit is accepted. */
export const LIMITS = {
  directUploadBytes: 4 * MB,
  fileBytes: 200 * MB,
  /** Of an object in a guarded bucket. ClamAV takes no file of 2 GiB. */
  objectBytes: 2000 * MB,
  textBytes: 100 * MB,
  /** Of the text in `POST /v1/text`, as UTF-8. */
  textRequestBytes: 100 * KB,
  metadataBytes: 4 * KB,
  urlCharacters: 8192,
  filenameCharacters: 255,
  namedKeys: 10,
  members: 200,
  noteCharacters: 1000,
  keyNameCharacters: 64,
  subjectCharacters: 128,
  /** As compact JSON. */
  policyBytes: 8 * KB,
  ignoredHeaderBytes: KB,
  idempotencyKeyCharacters: 255,
  idempotencySeconds: 24 * 60 * 60,
  uploadUrlSeconds: 15 * 60,
  downloadUrlSeconds: 5 * 60,
  /** The least that outputs are kept for. */
  outputSeconds: 60 * 60,
  uploadDeadlineSeconds: 60 * 60,
  /** From a request's arrival: it is accepted or refused, then answered, before API Gateway gives up. */
  acceptSeconds: 20,
  waitSeconds: 25,
  gatewaySeconds: 29,
  scanSeconds: 240,
  /** A scanner that has not stopped by itself at `scanSeconds` is killed at this. */
  scannerTimeoutSeconds: 270,
  /** The same two, for an object in a guarded bucket. */
  objectScanSeconds: 840,
  objectScannerTimeoutSeconds: 900,
  textFunctionSeconds: 30,
  backfillTimeoutSeconds: 900,
  downloadSeconds: 5 * 60,
  downloadRedirects: 5,
  webhookAttempts: 6,
  /** In any 24 hours. Each replaced secret signs for that long, which adds 48 bytes to a header. */
  secretRotations: 20,
  webhookSilenceSeconds: 15,
  /** Of each list in a result: findings, gaps and PII entities. */
  listEntries: 100,
  signaturesListed: 20,
  rescansPerFile: 2,
  historyEntries: 20,
  scansPerPage: 200,
  scansPerPageByDefault: 50,
} as const;
