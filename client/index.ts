export type { AuditEvent } from '../core/contract/audit';
export { CONDITIONS } from '../core/contract/conditions';
export type { HistoryEntry, ScanDetails, ScanSource, WebhookEventState } from '../core/contract/details';
export type { ErrorCode } from '../core/contract/errors';
export type { Finding, Gap, PiiEntity, Trait } from '../core/contract/findings';
export type {
  Download,
  Outputs,
  RefusedOutput,
  Removed,
  SafeCopy,
  TextOutput,
} from '../core/contract/outputs';
export type { Action, Condition, Decision, DecisionReason, Policy } from '../core/contract/policy';
export type { Usage } from '../core/contract/responses';
export type { PreviewPart, Review, ReviewRequest } from '../core/contract/review';
export type { ListedScan, ScanList } from '../core/contract/scan-list';
export type {
  AnalysisName,
  FailureReason,
  FileName,
  FindingKind,
  GapReason,
  HistoryEvent,
  OutputName,
  PiiType,
  ScanStatus,
  ScanType,
  SecretType,
  TraitName,
  Verdict,
  WebhookStatus,
} from '../core/contract/vocabulary';
export {
  ANALYSIS_NAMES,
  FINDING_KINDS,
  GAP_REASONS,
  PII_TYPES,
  SECRET_TYPES,
  TRAITS,
} from '../core/contract/vocabulary';
export { Scangate } from './client';
export { ApiError, ConnectionError, FileError, ScanFailedError, ScangateError, WebhookError } from './errors';
export { isAllowed } from './is-allowed';
export { type Analysis, isClean } from './is-clean';
export type { ListOptions } from './scan-list';
export type {
  CallOptions,
  CheckedText,
  ClientOptions,
  DecidedScan,
  FileInput,
  PolicyScanOptions,
  ScanOptions,
  ScanResult,
  ScanState,
  TextOptions,
  VerifiedEvent,
} from './types';
export { verifyWebhook } from './verify-webhook';
