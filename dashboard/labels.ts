import type { Action } from '../core/contract/conditions';
import { PII_WORDS } from '../core/contract/pii-words';
import { UNCHECKED_BECAUSE } from '../core/contract/reason-words';
import type {
  FailureReason,
  FindingKind,
  GapReason,
  RemovedName,
  ScanStatus,
  SkipReason,
  TraitName,
  Verdict,
} from '../core/contract/vocabulary';
import { humanize } from './format';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';
/** A verdict or a status. `clean` is kept for a file that had a malware check, and no gap in any check. */
export type Outcome =
  Verdict | Exclude<ScanStatus, 'complete'> | 'partly_checked' | 'content_only' | 'nothing_checked';

export const OUTCOMES: Record<Outcome, { label: string; tone: Tone; meaning: string }> = {
  clean: { label: 'Clean', tone: 'good', meaning: 'No threat was found.' },
  partly_checked: {
    label: 'Clean, with gaps',
    tone: 'warn',
    meaning: 'No threat was found, but some of this file was not checked.',
  },
  content_only: {
    label: 'Clean, content only',
    tone: 'warn',
    meaning: 'Nothing was flagged, but this file was not checked for malware.',
  },
  nothing_checked: {
    label: 'Nothing checked',
    tone: 'warn',
    meaning: 'No check ran on this file. Its verdict, clean, says nothing about it.',
  },
  infected: { label: 'Infected', tone: 'bad', meaning: 'This file matches a malware signature.' },
  nsfw: { label: 'NSFW', tone: 'bad', meaning: 'An image was flagged as explicit or unsafe.' },
  toxic: { label: 'Toxic', tone: 'bad', meaning: 'The text contains toxic language.' },
  mixed: { label: 'Mixed', tone: 'bad', meaning: 'More than one kind of problem was found.' },
  failed: {
    label: 'Failed',
    tone: 'warn',
    meaning: 'This file could not be checked. Do not treat it as clean.',
  },
  awaiting_upload: { label: 'Awaiting upload', tone: 'plain', meaning: 'The file has not arrived yet.' },
  pending: { label: 'Queued', tone: 'busy', meaning: 'The file is waiting for a scanner.' },
  scanning: { label: 'Scanning', tone: 'busy', meaning: 'The file is being scanned.' },
};

export const ACTION_LABELS: Record<Action, { label: string; tone: Tone }> = {
  allow: { label: 'Allowed', tone: 'good' },
  review: { label: 'Needs review', tone: 'warn' },
  block: { label: 'Blocked', tone: 'bad' },
};

export const TRAIT_LABELS: Record<TraitName, string> = {
  executable: 'Program',
  script: 'Script',
  macro: 'Macro',
  auto_action: 'Action that runs by itself',
  external_content: 'Content loaded from elsewhere',
  embedded_file: 'Embedded file',
  archive: 'Archive',
  html: 'Web page',
  unsafe_path: 'Path that leaves the archive',
  name_mismatch: 'Name that does not match the content',
  formula: 'Spreadsheet formula',
  location: 'GPS location',
  polyglot: 'Hidden file of another format',
  unknown_data: 'Data of no known type',
  hidden_text: 'Hidden text',
};

export const REMOVED_LABELS: Record<RemovedName, string> = {
  ...TRAIT_LABELS,
  metadata: 'Metadata',
  signature: 'Digital signature',
  video: 'Video or sound',
};

export const FINDING_LABELS: Record<FindingKind, string> = {
  malware: 'Malware',
  nsfw: 'Image',
  toxic: 'Toxic language',
  pii: 'Personal data',
  secret: 'Secret',
};

const SKIPPED_BECAUSE = {
  not_selected: 'it was not selected',
  engine_off: 'the operator has turned it off',
  not_applicable: 'it does not apply to this kind of file',
  inside_archive: 'at the time, files inside an archive were checked for malware only',
};

export const whyUnchecked = (reason: FailureReason | SkipReason | GapReason): string =>
  `Not checked, because ${{ ...SKIPPED_BECAUSE, ...UNCHECKED_BECAUSE }[reason]}.`;

/** `CREDIT_DEBIT_NUMBER` becomes "Payment card number". */
export function findingLabel(name: string): string {
  const words = PII_WORDS[name]?.replace(/^(an?|the) /, '');
  return words ? words.charAt(0).toUpperCase() + words.slice(1) : humanize(name);
}

/** For the short names that are no file's extension. */
const TYPE_LABELS: Record<string, string> = { cfb: 'Locked or older Office file', unknown: 'Unknown type' };

export const typeLabel = (type: string): string => TYPE_LABELS[type] ?? type;
