export const SCAN_STATUSES = ['awaiting_upload', 'pending', 'scanning', 'complete', 'failed'] as const;
export const VERDICTS = ['clean', 'infected', 'nsfw', 'toxic', 'mixed', 'failed'] as const;
export const SCAN_TYPES = ['virus', 'nsfw'] as const;
export const PLAN_NAMES = ['free', 'starter', 'growth', 'pro'] as const;
export const KEY_SCOPES = ['scan', 'list', 'erase', 'download', 'review', 'audit'] as const;
export const OUTPUT_NAMES = ['safe_copy', 'text'] as const;
export const FILE_NAMES = ['original', ...OUTPUT_NAMES] as const;
export const WEBHOOK_EVENTS = ['scan.complete', 'scan.verdict_updated'] as const;
export const WEBHOOK_STATUSES = ['none', 'pending', 'delivered', 'failed'] as const;
export const HISTORY_EVENTS = [
  'completed',
  'rescanned',
  'rescan_abandoned',
  'threat_tagged',
  'overridden',
  'override_removed',
  'reviewed',
  'review_removed',
] as const;
export const IMAGE_CATEGORIES = ['explicit_nudity', 'suggestive', 'graphic_violence'] as const;
export const SENTIMENTS = ['POSITIVE', 'NEGATIVE', 'NEUTRAL', 'MIXED'] as const;
export const TOXIC_LABELS = [
  'GRAPHIC',
  'HARASSMENT_OR_ABUSE',
  'HATE_SPEECH',
  'INSULT',
  'PROFANITY',
  'SEXUAL',
  'VIOLENCE_OR_THREAT',
] as const;

/** Under Comprehend's name where it has one. */
export const NATIONAL_NUMBER_TYPES = [
  'BR_CPF',
  'CA_HEALTH_NUMBER',
  'CA_SOCIAL_INSURANCE_NUMBER',
  'DE_TAX_ID',
  'ES_DNI',
  'ES_NIE',
  'FR_NIR',
  'IN_AADHAAR',
  'IN_NREGA',
  'IN_PERMANENT_ACCOUNT_NUMBER',
  'IN_VOTER_NUMBER',
  'IT_FISCAL_CODE',
  'NL_BSN',
  'PL_PESEL',
  'UK_NATIONAL_HEALTH_SERVICE_NUMBER',
  'UK_NATIONAL_INSURANCE_NUMBER',
  'UK_UNIQUE_TAXPAYER_REFERENCE_NUMBER',
] as const;

/** The built-in engine finds some of Comprehend's types, and Comprehend may add others. */
export const PII_TYPES = [
  'ADDRESS',
  'AGE',
  'AWS_ACCESS_KEY',
  'AWS_SECRET_KEY',
  'BANK_ACCOUNT_NUMBER',
  'BANK_ROUTING',
  'CREDIT_DEBIT_CVV',
  'CREDIT_DEBIT_EXPIRY',
  'CREDIT_DEBIT_NUMBER',
  'DATE_TIME',
  'DRIVER_ID',
  'EMAIL',
  'INTERNATIONAL_BANK_ACCOUNT_NUMBER',
  'IP_ADDRESS',
  'LICENSE_PLATE',
  'MAC_ADDRESS',
  'NAME',
  'PASSPORT_NUMBER',
  'PASSWORD',
  'PHONE',
  'PIN',
  'SSN',
  'SWIFT_CODE',
  'URL',
  'USERNAME',
  'US_INDIVIDUAL_TAX_IDENTIFICATION_NUMBER',
  'VEHICLE_IDENTIFICATION_NUMBER',
  ...NATIONAL_NUMBER_TYPES,
] as const;

/** These are personal data too, so each is a finding of both kinds. */
export const AWS_KEY_TYPES = ['AWS_ACCESS_KEY', 'AWS_SECRET_KEY'] as const;

export const SECRET_TYPES = [
  ...AWS_KEY_TYPES,
  'ANTHROPIC_KEY',
  'ATLASSIAN_TOKEN',
  'AUTHORIZATION_HEADER',
  'AWS_SESSION_TOKEN',
  'AZURE_KEY',
  'BEDROCK_KEY',
  'BRAINTREE_TOKEN',
  'DIGITALOCEAN_TOKEN',
  'DISCORD_TOKEN',
  'DOCKER_TOKEN',
  'GITHUB_TOKEN',
  'GITLAB_TOKEN',
  'GOOGLE_API_KEY',
  'GOOGLE_OAUTH_TOKEN',
  'HUGGING_FACE_TOKEN',
  'JSON_WEB_TOKEN',
  'MAILCHIMP_KEY',
  'MAILGUN_KEY',
  'NPM_TOKEN',
  'OPENAI_KEY',
  'PASSWORD',
  'PRIVATE_KEY',
  'PYPI_TOKEN',
  'SCANGATE_KEY',
  'SENDGRID_KEY',
  'SENTRY_TOKEN',
  'SESSION_COOKIE',
  'SHOPIFY_TOKEN',
  'SLACK_TOKEN',
  'SQUARE_TOKEN',
  'STRIPE_KEY',
  'TELEGRAM_TOKEN',
  'TWILIO_KEY',
  'WEBHOOK_SECRET',
] as const;

const among = (types: readonly string[]) => {
  const set = new Set(types);
  return (type: string): boolean => set.has(type);
};

const isAwsKey = among(AWS_KEY_TYPES);
export const isSecretType = among(SECRET_TYPES);
/** From the operator's own patterns. */
export const isCustomType = (type: string): boolean => type.startsWith('CUSTOM_');
export const isNationalNumber = among(NATIONAL_NUMBER_TYPES);
/** Of what the built-in engine finds. All that Comprehend finds is personal data, its passwords too. */
export const isPersonalData = (type: string): boolean => !isSecretType(type) || isAwsKey(type);

/** Why an analysis of a file that did arrive failed. */
export const ANALYSIS_FAILURES = [
  'encrypted',
  'limit_exceeded',
  'corrupt_archive',
  'unsupported_archive',
  'unreadable',
  'engine_unavailable',
] as const;

/** Why a scan ended with the status `failed`. */
export const SCAN_FAILURES = [
  'file_too_large',
  'upload_expired',
  'download_failed',
  'internal_error',
  // Of an object in a guarded bucket only.
  'access_denied',
  'customer_key',
  'archived',
] as const;

export const FAILURE_REASONS = [...ANALYSIS_FAILURES, ...SCAN_FAILURES] as const;

export const SKIP_REASONS = [
  'not_selected',
  'engine_off',
  'not_applicable',
  'too_large',
  'inside_archive',
  'unsupported_format',
] as const;

/** Begins an analysis's note about an override. */
export const DISMISSAL_NOTE = 'Dismissed by an operator';

export const ANALYSIS_NAMES = ['virus', 'nsfw', 'text'] as const;
export const FINDING_KINDS = ['malware', 'nsfw', 'toxic', 'pii', 'secret'] as const;

/** Why an analysis did not look at something that it should have. */
export const GAP_REASONS = [
  ...ANALYSIS_FAILURES,
  'too_large',
  'unsupported_format',
  'no_text_layer',
  'unsupported_language',
  'budget',
] as const;

/** What a file or a part is or holds, which is no finding: only a policy gives it weight. */
export const TRAITS = [
  'executable',
  'script',
  'macro',
  'auto_action',
  'external_content',
  'embedded_file',
  'archive',
  'html',
  'unsafe_path',
  'name_mismatch',
  'formula',
  'location',
  'polyglot',
  'unknown_data',
  'hidden_text',
] as const;

/** What a safe copy can lack. */
export const REMOVED_NAMES = [...TRAITS, 'metadata', 'signature', 'video'] as const;
/** Why an output was not made. */
export const REFUSAL_REASONS = ['infected', ...GAP_REASONS] as const;

export type ScanStatus = (typeof SCAN_STATUSES)[number];
export type Verdict = (typeof VERDICTS)[number];
export type ScanType = (typeof SCAN_TYPES)[number];
export type PlanName = (typeof PLAN_NAMES)[number];
export type WebhookStatus = (typeof WEBHOOK_STATUSES)[number];
export type HistoryEvent = (typeof HISTORY_EVENTS)[number];
export type KeyScope = (typeof KEY_SCOPES)[number];
export type ImageCategory = (typeof IMAGE_CATEGORIES)[number];
export type ToxicLabel = (typeof TOXIC_LABELS)[number];
export type PiiType = (typeof PII_TYPES)[number];
export type NationalNumberType = (typeof NATIONAL_NUMBER_TYPES)[number];
export type SecretType = (typeof SECRET_TYPES)[number];
export type AnalysisFailure = (typeof ANALYSIS_FAILURES)[number];
export type ScanFailure = (typeof SCAN_FAILURES)[number];
export type FailureReason = (typeof FAILURE_REASONS)[number];
export type SkipReason = (typeof SKIP_REASONS)[number];
export type AnalysisName = (typeof ANALYSIS_NAMES)[number];
export type ContentAnalysisName = Exclude<AnalysisName, 'virus'>;
export type FindingKind = (typeof FINDING_KINDS)[number];
export type GapReason = (typeof GAP_REASONS)[number];
export type OutputName = (typeof OUTPUT_NAMES)[number];
export type FileName = (typeof FILE_NAMES)[number];
export type RemovedName = (typeof REMOVED_NAMES)[number];
export type RefusalReason = (typeof REFUSAL_REASONS)[number];
export type TraitName = (typeof TRAITS)[number];

export const SCAN_ID_PATTERN = /^scn_[0-9A-HJKMNP-TV-Z]{26}$/;
export const API_KEY_PATTERN = /^sg_live_[A-Za-z0-9]{28}$/;
