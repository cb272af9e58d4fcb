// A condition that nothing could find would look like a guard, and be none.

import { type Condition, POLICY_LISTS, splitCondition } from '../contract/conditions';
import { Refusal } from '../contract/errors';
import type { Policy } from '../contract/policy';
import {
  AWS_KEY_TYPES,
  type ContentAnalysisName,
  isCustomType,
  NATIONAL_NUMBER_TYPES,
  SCAN_TYPES,
  type ScanType,
} from '../contract/vocabulary';
import type { ContentSettings } from '../wiring/content-settings';

/** The names that the built-in engines report. AWS's can report all of them. */
export const BUILTIN_NAMES: Record<string, readonly string[]> = {
  nsfw: ['explicit_nudity', 'suggestive'],
  toxic: ['HATE_SPEECH', 'INSULT', 'PROFANITY', 'SEXUAL', 'VIOLENCE_OR_THREAT'],
  pii: [
    ...AWS_KEY_TYPES,
    'CREDIT_DEBIT_NUMBER',
    'EMAIL',
    'INTERNATIONAL_BANK_ACCOUNT_NUMBER',
    'IP_ADDRESS',
    'PASSPORT_NUMBER',
    'PHONE',
    'SSN',
    ...NATIONAL_NUMBER_TYPES,
  ],
};

/** By condition, or else by kind. The malware scan, which always runs with a policy, can find all the others. */
const FOUND_BY: Record<string, ContentAnalysisName[]> = {
  nsfw: ['nsfw'],
  toxic: ['text'],
  pii: ['text'],
  secret: ['text'],
  'trait:hidden_text': ['text'],
  'gap:nsfw': ['nsfw'],
  'gap:text': ['text'],
  'gap:no_text_layer': ['text'],
  'gap:unsupported_language': ['text'],
  'gap:too_large': ['nsfw', 'text'],
  'gap:unsupported_format': ['nsfw', 'text'],
  'gap:budget': ['nsfw', 'text'],
};

/** A scan's `scan_types`, or `text` for `POST /v1/text`. */
export type Selection = readonly ScanType[] | 'text';

const IN_A_TEXT = /^(toxic|pii|secret|trait:hidden_text)\b/;

export function whyUnfindable(condition: Condition, selection: Selection, settings: ContentSettings) {
  // One policy serves files and texts.
  if (selection === 'text' && !IN_A_TEXT.test(condition)) return undefined;
  const [kind, name] = splitCondition(condition);
  const analyses = FOUND_BY[condition] ?? FOUND_BY[kind];
  if (!analyses) return undefined;
  if (selection !== 'text' && !selection.includes('nsfw'))
    return 'scan_types leaves out "nsfw", which selects image and text analysis (--types virus,nsfw)';
  const props = analyses.map((analysis) => (analysis === 'nsfw' ? 'imageEngine' : 'textEngine'));
  const engines = props.map((prop) => (prop === 'imageEngine' ? settings.image : settings.text).engine);
  if (engines.every((engine) => engine === 'off')) return `the service has ${props.join(' and ')} off`;
  if (name === undefined) return undefined;
  if (kind === 'nsfw' && !settings.image.flaggedCategories.some((category) => category === name))
    return "it is not among the service's flaggedCategories";
  if (kind === 'pii' && isCustomType(name)) {
    const { customTypes } = settings.text;
    return customTypes.includes(name)
      ? undefined
      : `the service's customPatterns give ${customTypes.join(', ') || 'no type'}`;
  }
  if (/^pii:(NAME|ADDRESS)$/.test(condition) && engines[0] === 'builtin')
    return settings.text.model ? undefined : 'it needs the text model, which the service does not use';
  const builtin = engines[0] === 'builtin' ? BUILTIN_NAMES[kind] : undefined;
  return builtin?.includes(name) === false
    ? `the service's built-in ${props[0]} finds only ${builtin.join(', ')}`
    : undefined;
}

export function refuseUnfindable(policy: Policy, selection: Selection, settings: ContentSettings): void {
  if (selection !== 'text' && !selection.includes('virus'))
    throw Refusal.badRequest(
      'scan_types must include "virus", or malware could be allowed.',
      'policy_needs_virus_scan',
    );
  for (const list of POLICY_LISTS) {
    for (const condition of policy[list] ?? []) {
      const cause = whyUnfindable(condition, selection, settings);
      if (!cause) continue;
      const isOnlyUnselected = selection !== 'text' && !whyUnfindable(condition, SCAN_TYPES, settings);
      throw Refusal.badRequest(
        `${list} has "${condition}", which nothing could find: ${cause}.`,
        isOnlyUnselected ? 'policy_needs_content_scan' : 'invalid_policy',
      );
    }
  }
}
