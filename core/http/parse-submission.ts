import { sha256 } from '../accounts/secrets';
import { type AddressPolicy, urlProblem } from '../aws/outbound-address';
import { ERRORS, Refusal, TEXT_ERRORS } from '../contract/errors';
import { HEADERS } from '../contract/headers';
import { LIMITS } from '../contract/limits';
import { scanFormSchema, scanRequestSchema } from '../contract/requests';
import { SCAN_TYPES, type ScanType } from '../contract/vocabulary';
import type { Submission } from '../scans/submission';
import { bodyBytes } from './body-bytes';
import { compactJson, hasTooManyBrackets, MAX_BRACKETS, membersJson } from './json-text';
import { parseForm } from './multipart';
import { checkOutputFields, invalidOutputs } from './output-fields';
import { checkPolicy, type PolicySettings, policyFromForm, policyFromJson } from './policy-field';

export interface RequestSettings extends PolicySettings {
  addressPolicy: AddressPolicy;
}

type Parsed = Submission & { ignoredFields: string[] };
type Body = Omit<Parsed, 'webhookDetails' | 'idempotencyKey' | 'policy' | 'redact'> &
  Record<'policy' | 'outputs' | 'redact', unknown>;
type KnownError = ConstructorParameters<typeof Refusal>[0];

function parseJson(text: string, error: KnownError): unknown {
  if (hasTooManyBrackets(text)) throw new Refusal(error);
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(error);
  }
}

function parseObject(text: string, error: KnownError): Record<string, unknown> {
  const value = parseJson(text, error);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw new Refusal(error);
  return value as Record<string, unknown>;
}

function checkUrl(
  field: 'url' | 'webhook_url',
  value: unknown,
  { addressPolicy }: RequestSettings,
): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== 'string')
    throw Refusal.badRequest(`${field} must be a string that holds an HTTPS URL`, `invalid_${field}`);
  if (value.trim() === '' && field === 'webhook_url') throw new Refusal(ERRORS.blankWebhookUrl);
  const problem = urlProblem(value.trim(), addressPolicy);
  if (problem) throw Refusal.badRequest(`${field} ${problem}`, `invalid_${field}`);
  return value.trim();
}

function checkScanTypes(value: unknown): ScanType[] {
  if (value === undefined) return [...SCAN_TYPES];
  // Not a schema's parse, which would report each of a million bad items.
  const isValid =
    Array.isArray(value) && value.length > 0 && value.every((type) => SCAN_TYPES.includes(type));
  if (!isValid) throw new Refusal(ERRORS.invalidScanTypes);
  return SCAN_TYPES.filter((type) => value.includes(type));
}

function checkMetadata(json: string | undefined): string {
  if (json === undefined) return '{}';
  parseObject(json, ERRORS.invalidMetadata);
  const compact = compactJson(json, LIMITS.metadataBytes);
  if (compact === undefined) throw new Refusal(ERRORS.invalidMetadata);
  return compact;
}

function checkSubject(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  const most = LIMITS.subjectCharacters;
  const subject = typeof value === 'string' ? value.trim() : undefined;
  if (subject === undefined || [...subject.slice(0, 2 * most + 1)].length > most)
    throw Refusal.badRequest(`subject must be a string of at most ${most} characters`, 'invalid_subject');
  return subject.toWellFormed() || undefined;
}

export const unknownAmong = (names: string[], { shape }: { shape: object }): string[] =>
  names.filter((name) => !Object.hasOwn(shape, name));

function fromJson(body: Buffer, settings: RequestSettings): Body {
  const text = body.length === 0 ? '{}' : new TextDecoder().decode(body);
  if (hasTooManyBrackets(text)) {
    checkMetadata(membersJson(text, 'metadata').at(-1));
    throw Refusal.badRequest(`The JSON body opens more than ${MAX_BRACKETS} arrays and objects`);
  }
  const fields = parseObject(text, ERRORS.invalidJson);
  const filename = fields.filename ?? '';
  const ignoredFields = unknownAmong(Object.keys(fields), scanRequestSchema);
  // Callers sent what they liked under this name before it was a field, so no value is refused.
  if (typeof filename !== 'string') ignoredFields.push('filename');
  return {
    ignoredFields,
    outputs: fields.outputs,
    redact: fields.redact,
    subject: checkSubject(fields.subject),
    policy: fields.policy === undefined ? undefined : policyFromJson(text),
    filename: (typeof filename === 'string' && filename.trim()) || undefined,
    url: checkUrl('url', fields.url, settings),
    webhookUrl: checkUrl('webhook_url', fields.webhook_url, settings),
    scanTypes: checkScanTypes(fields.scan_types),
    metadataJson: checkMetadata(
      fields.metadata === undefined ? undefined : membersJson(text, 'metadata').at(-1),
    ),
  };
}

async function fromForm(contentType: string, body: Buffer, settings: RequestSettings): Promise<Body> {
  const form = await parseForm(contentType, body);
  const { files, fields } = form;
  const [file] = files;
  if (files.some(({ bytes }) => bytes.length > LIMITS.directUploadBytes))
    throw new Refusal(ERRORS.fileTooLarge);
  if (files.length + Number(fields.has('file')) > 1) throw new Refusal(ERRORS.severalFiles);
  // A part without a filename has been decoded as text, so its bytes are no longer the caller's.
  if (!file) throw new Refusal(fields.has('file') ? ERRORS.fileAsText : ERRORS.missingFile);
  const jsonField = (name: string, error: KnownError) => {
    const text = fields.get(name);
    return text === undefined ? undefined : parseJson(text, error);
  };
  return {
    webhookUrl: checkUrl('webhook_url', fields.get('webhook_url'), settings),
    scanTypes: checkScanTypes(jsonField('scan_types', ERRORS.invalidScanTypes)),
    outputs: jsonField('outputs', invalidOutputs()),
    redact: jsonField('redact', TEXT_ERRORS.invalidRedact),
    metadataJson: checkMetadata(fields.get('metadata')),
    file: { ...file, hash: sha256(file.bytes) },
    filename: fields.get('filename')?.trim() || undefined,
    subject: checkSubject(fields.get('subject')),
    policy: policyFromForm(form),
    ignoredFields: unknownAmong([...fields.keys()], scanFormSchema),
  };
}

function fromBody(contentType: string, body: Buffer, settings: RequestSettings): Body | Promise<Body> {
  const mediaType = contentType.split(';')[0]?.trim().toLowerCase();
  if (mediaType === 'multipart/form-data') return fromForm(contentType, body, settings);
  if (mediaType === 'application/json' || (mediaType === '' && body.length === 0))
    return fromJson(body, settings);
  throw new Refusal(ERRORS.unsupportedContentType);
}

export function wantsDetails(request: Request): boolean {
  return new URL(request.url).searchParams
    .getAll('include')
    .some((value) => value.split(',').includes('details'));
}

export async function parseSubmission(request: Request, settings: RequestSettings): Promise<Parsed> {
  const {
    policy: policyField,
    outputs,
    redact,
    ...body
  } = await fromBody(request.headers.get('content-type') ?? '', await bodyBytes(request), settings);
  const idempotencyKey = request.headers.get(HEADERS.idempotencyKey) ?? undefined;
  if (idempotencyKey === '' || (idempotencyKey?.length ?? 0) > LIMITS.idempotencyKeyCharacters) {
    throw new Refusal(ERRORS.invalidIdempotencyKey);
  }
  const policy = checkPolicy(policyField, body.scanTypes, settings);
  const wanted = checkOutputFields({ outputs, redact }, body.scanTypes, settings);
  return { ...body, ...policy, ...wanted, idempotencyKey, webhookDetails: wantsDetails(request) };
}
