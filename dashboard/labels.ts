import type { Action } from '../core/contract/conditions';
import { LIMITS } from '../core/contract/limits';
import type {
  FailureReason,
  FindingKind,
  GapReason,
  ScanStatus,
  SkipReason,
  TraitName,
  Verdict,
} from '../core/contract/vocabulary';
import { size } from './format';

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
};

export const FINDING_LABELS: Record<FindingKind, string> = {
  malware: 'Malware',
  nsfw: 'Image',
  toxic: 'Toxic language',
  pii: 'Personal data',
  secret: 'Secret',
};

export const REASONS: Record<FailureReason | SkipReason | GapReason, string> = {
  encrypted: 'The file, or a part of it, is protected by a password.',
  limit_exceeded: 'The file is too deeply nested, too large unpacked, or took too long to scan.',
  corrupt_archive: 'The archive is damaged or cut short.',
  unsupported_archive: 'The archive is in a format that cannot be opened.',
  unreadable: 'The content could not be decoded.',
  engine_unavailable: 'A scan engine failed or timed out. Try the file again.',
  access_denied: 'The scanner may not read the object, or may not use its KMS key.',
  customer_key: 'The object is encrypted with a key that only its uploader has.',
  archived: 'The object is in archive storage. It is scanned when it is restored.',
  file_too_large: `The file is over the limit: ${size(LIMITS.fileBytes)}, or ${size(LIMITS.objectBytes)} in a guarded bucket.`,
  upload_expired: 'No file was uploaded within an hour.',
  download_failed: 'The file could not be downloaded.',
  internal_error: 'The service failed. Try the file again.',
  not_selected: 'This check was not selected.',
  engine_off: 'The operator has turned this check off.',
  not_applicable: 'It does not apply to this kind of file.',
  too_large: `A text or document is read up to ${size(LIMITS.textBytes)}.`,
  inside_archive: 'When this scan was made, files inside an archive were checked for malware only.',
  unsupported_format: 'This format is not read for content.',
  no_text_layer: 'The text is in a picture, and was not read.',
  unsupported_language: 'The text is in a language that is not read.',
  budget: 'The time or the pages allowed for one file ran out.',
};
