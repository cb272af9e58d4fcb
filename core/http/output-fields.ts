// The request fields `outputs` and `redact`.
import * as z from 'zod';
import { Refusal, TEXT_ERRORS } from '../contract/errors';
import { conditionSchema, customConditionSchema } from '../contract/findings';
import { OUTPUT_NAMES, type ScanType } from '../contract/vocabulary';
import { whyUnfindable } from '../policy/findable-conditions';
import { quoted } from '../policy/parse';
import { suggestCondition } from '../policy/suggestions';
import type { Redaction } from '../report/on-request';
import type { Submission } from '../scans/submission';
import type { PolicySettings } from './policy-field';

export function parseRedaction(value: unknown, { content }: PolicySettings): Redaction {
  if (value === undefined || value === null || typeof value === 'boolean') return value === true;
  if (!Array.isArray(value) || value.length === 0 || !value.every((entry) => typeof entry === 'string'))
    throw new Refusal(TEXT_ERRORS.invalidRedact);
  return [...new Set(value)].map((entry) => {
    const condition = z.union([conditionSchema, customConditionSchema]).safeParse(entry).data;
    if (!condition)
      throw Refusal.badRequest(
        `redact has the unknown condition ${quoted(entry)}. ${suggestCondition(entry)}`,
      );
    if (!/^(pii|secret)\b/.test(condition)) throw new Refusal(TEXT_ERRORS.invalidRedact);
    const cause = whyUnfindable(condition, 'text', content);
    if (cause) throw Refusal.badRequest(`redact has "${condition}", which nothing could find: ${cause}.`);
    return condition;
  });
}

export const invalidOutputs = (
  cause = 'must be a list of "safe_copy", "text" or both, in JSON: ["safe_copy"]',
) => ({ status: 400, code: 'invalid_outputs', message: `outputs ${cause}` }) as const;

export function checkOutputFields(
  { outputs, redact }: { outputs: unknown; redact: unknown },
  scanTypes: ScanType[],
  settings: PolicySettings,
): Pick<Submission, 'wantedOutputs' | 'redact'> {
  const names = outputs ?? [];
  if (!Array.isArray(names) || !names.every((name) => OUTPUT_NAMES.includes(name)))
    throw new Refusal(invalidOutputs());
  const wantedOutputs = OUTPUT_NAMES.filter((name) => names.includes(name));
  const redaction = parseRedaction(redact, settings);
  const wantsText = wantedOutputs.includes('text');
  if (redaction && !wantsText)
    throw new Refusal(invalidOutputs('must have "text", which is what redact changes'));
  if (wantedOutputs.length === 0) return {};
  if (!scanTypes.includes('virus')) throw new Refusal(invalidOutputs('need "virus" among the scan_types'));
  if (wantsText && settings.content.text.engine === 'off') throw new Refusal(TEXT_ERRORS.textEngineOff);
  return { wantedOutputs, redact: redaction || undefined };
}
