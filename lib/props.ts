import type { Policy } from '../core/contract/policy';
import type { GuardedBucket } from './guard/props';

/** Every prop is plain JSON, so each can also be set under `context.scangate` in `cdk.json`. */
export interface ScanServiceProps {
  /**
   * What judges images: Rekognition, a model inside the scanner (which has no violence class), or nothing.
   * @default 'aws'
   */
  readonly imageEngine?: 'aws' | 'builtin' | 'off';

  /**
   * What judges text: Comprehend beside the built-in pass, the built-in pass alone, or nothing.
   * @default 'aws'
   */
  readonly textEngine?: 'aws' | 'builtin' | 'off';

  /**
   * Whether a multilingual transformer judges toxicity after the fast pass, which knows only English.
   * @default true
   */
  readonly textModel?: boolean;

  /**
   * A folder with that model's `model.safetensors` and `tokenizer.json`. The model is then deployed as a layer.
   * @default - the stack downloads them from the Hugging Face hub
   */
  readonly textModelDir?: string;

  /**
   * The score, above 0 and up to 1, from which an image category is flagged.
   * @default - the engine's own
   */
  readonly imageThreshold?: number;

  /**
   * The score, above 0 and up to 1, from which a text is toxic.
   * @default - the engine's own
   */
  readonly toxicityThreshold?: number;

  /**
   * The image categories that make a verdict `nsfw`.
   * @default - all three
   */
  readonly flaggedCategories?: ('explicit_nudity' | 'suggestive' | 'graphic_violence')[];

  /**
   * Policies that a request can name in its `policy` field. The name `default` is `{}` unless it is given here.
   * @default - only `default`
   */
  readonly policies?: Readonly<Record<string, Policy>>;

  /**
   * Buckets whose objects are scanned where they lie. For a bucket of this app, call `guardBucket`.
   * @default - none
   */
  readonly guardedBuckets?: GuardedBucket[];

  /**
   * The most pictures that Rekognition gets of one file, at $0.001 each. The built-in model judges the rest.
   * @default 50
   */
  readonly rekognitionBudgetImages?: number;

  /**
   * The most billed characters that Comprehend gets for one file, over all calls. 10,000 cost $0.01.
   * @default 10000
   */
  readonly comprehendBudgetCharacters?: number;

  /**
   * The most pictures and scanned pages of one file that OCR reads. With 0, OCR is off.
   * @default 20
   */
  readonly ocrPages?: number;

  /**
   * Up to four languages that OCR reads besides English, by Tesseract's codes, such as `deu` or `chi_sim`.
   * @default - English only
   */
  readonly ocrLanguages?: string[];

  /**
   * Your own types of personal data. The name `STAFF_ID` gives the type `pii:CUSTOM_STAFF_ID`. The regex is in RE2's
   * syntax. With `near`, a match counts only within 64 characters of such a word, or under it as a heading.
   * @default - none
   */
  readonly customPatterns?: readonly {
    readonly name: string;
    readonly regex: string;
    readonly near?: string | readonly string[];
  }[];

  /**
   * How long a file is kept for rescans. With 0, each is deleted when its scan ends.
   * @default 24
   */
  readonly fileRetentionHours?: number;

  /**
   * How long a file whose decision is `review` is kept, with its outputs.
   * @default 7, or `fileRetentionHours` if that is set
   */
  readonly reviewRetentionDays?: number;

  /**
   * The OpenID Connect provider that members sign in to the dashboard with.
   * @default - they sign in by a link
   */
  readonly oidc?: {
    readonly issuer: string;
    readonly clientId: string;
    /** Of a secret in Secrets Manager that holds the client's secret as plain text. */
    readonly clientSecretName?: string;
  };

  /**
   * How long a result can be read.
   * @default 90
   */
  readonly resultRetentionDays?: number;

  /**
   * The five waits between a webhook's six attempts.
   * @default [5, 30, 300, 1800, 7200]
   */
  readonly webhookDelaysSeconds?: number[];

  /**
   * With official definitions older than this, a malware scan is `engine_unavailable`.
   * @default 7
   */
  readonly maxDefinitionsAgeDays?: number;

  /**
   * The address of a private mirror that serves `main.cvd`, `daily.cvd` and `bytecode.cvd`.
   * @default - ClamAV's own, which may refuse AWS addresses
   */
  readonly definitionsMirror?: string;

  /**
   * A folder of your own ClamAV signature files, which are added to the official ones.
   * @default - none
   */
  readonly signaturesDir?: string;

  /**
   * Origins, such as `https://app.example.com`, whose pages may PUT to an `upload_url`.
   * @default - only the API's own
   */
  readonly uploadOrigins?: string[];

  /**
   * The most scanners that run at once for each of direct uploads, large files, guarded objects and backfills: 2 to 1,000.
   * With 2, downloads and webhooks also run two at a time, which is the least for an account with a small quota.
   * @default 10
   */
  readonly scannerConcurrency?: number;

  /**
   * How many scanners of direct uploads keep their definitions loaded, from 0 to 5; `true` is 1 and `false` is 0.
   * A second one serves an upload that overlaps another. With any, the text model stays loaded too.
   * @default true
   */
  readonly keepWarm?: boolean | number;

  /**
   * How long logs are kept: one of the periods that CloudWatch offers.
   * @default 30
   */
  readonly logRetentionDays?: number;

  /**
   * An address that is sent every alarm, once it has confirmed the subscription.
   * @default - the topic has no subscriber
   */
  readonly alarmEmail?: string;

  /**
   * The spending on Rekognition and Comprehend, within a day, that sets off an alarm. It stops nothing.
   * @default 10
   */
  readonly dailySpendAlarmDollars?: number;
}
