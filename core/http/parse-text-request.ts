import * as z from 'zod';
import { ERRORS, Refusal, TEXT_ERRORS } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { textRequestSchema } from '../contract/text';
import type { TextRequest } from '../text-checks/check-text';
import { parseRedaction } from './output-fields';
import { unknownAmong } from './parse-submission';
import { checkPolicy, type PolicySettings, policyFromJson } from './policy-field';

/** JSON may spend six bytes on one byte of text. The rest is room for a policy. */
const MAX_BODY_BYTES = 8 * LIMITS.textRequestBytes;

async function readJson(request: Request): Promise<string> {
  if (!/^\s*application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? ''))
    throw new Refusal(TEXT_ERRORS.textContentType);
  const body = await request.arrayBuffer();
  if (body.byteLength > MAX_BODY_BYTES) throw new Refusal(TEXT_ERRORS.textTooLarge);
  try {
    // A replacement character in place of each accent would hide words from the engines.
    return new TextDecoder('utf-8', { fatal: true }).decode(body);
  } catch {
    throw new Refusal(TEXT_ERRORS.textEncoding);
  }
}

/** Brackets are not counted, as a submission's are: a text may be full of them, and this body is small. */
function parseFields(json: string): Record<string, unknown> {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(json));
  } catch {
    throw new Refusal(ERRORS.invalidJson);
  }
}

export async function parseTextRequest(
  request: Request,
  settings: PolicySettings,
): Promise<TextRequest & { ignoredFields: string[] }> {
  const json = await readJson(request);
  const fields = parseFields(json);
  const { text, redact } = fields;
  if (typeof text !== 'string') throw new Refusal(TEXT_ERRORS.missingText);
  if (Buffer.byteLength(text) > LIMITS.textRequestBytes) throw new Refusal(TEXT_ERRORS.textTooLarge);
  const { policy } = checkPolicy(
    fields.policy === undefined ? undefined : policyFromJson(json),
    'text',
    settings,
  );
  return {
    // Half a character would put every later offset, and so the redaction, out of place.
    text: text.toWellFormed(),
    redact: parseRedaction(redact, settings),
    policy,
    ignoredFields: unknownAmong(Object.keys(fields), textRequestSchema),
  };
}
