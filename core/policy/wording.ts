// The sentences of a decision. They are for the person who sent the file, who knows none of our terms.

import { KB, MB } from '../contract/limits';
import { PII_WORDS } from '../contract/pii-words';
import { UNCHECKED_BECAUSE } from '../contract/reason-words';
import type {
  FailureReason,
  FindingKind,
  GapReason,
  ImageCategory,
  ToxicLabel,
  TraitName,
} from '../contract/vocabulary';

const CONTENTS: Record<string, string> = {
  explicit_nudity: 'a picture that seems to show nudity',
  suggestive: 'a picture that seems sexually suggestive',
  graphic_violence: 'a picture that seems to show graphic violence',
  GRAPHIC: 'text that seems gruesome',
  HARASSMENT_OR_ABUSE: 'text that seems abusive',
  HATE_SPEECH: 'text that seems hateful',
  INSULT: 'text that seems insulting',
  PROFANITY: 'swearing',
  SEXUAL: 'text that seems sexual',
  VIOLENCE_OR_THREAT: 'text that seems violent or threatening',
} satisfies Record<ImageCategory | ToxicLabel, string>;

const TRAIT_PHRASES: Record<TraitName, string> = {
  executable: 'is a program',
  script: 'contains a script',
  macro: 'contains a macro',
  auto_action: 'can start another program',
  external_content: 'loads content from elsewhere when it is opened',
  embedded_file: 'has another file embedded in it',
  archive: 'is an archive',
  html: 'is a web page',
  unsafe_path: 'could be unpacked outside its folder',
  name_mismatch: 'is not the kind of file that its name says',
  formula: 'contains a formula that a spreadsheet would run',
  polyglot: 'has a file of another kind hidden in it',
  unknown_data: 'is data of no known kind',
  hidden_text: 'contains text that a reader does not see',
  location: 'records the place where a picture was taken',
};

export function findingPhrase(kind: FindingKind, name: string): string {
  if (kind === 'malware') return `contains malware (${name})`;
  return `contains ${CONTENTS[name] ?? PII_WORDS[name] ?? 'personal data'}`;
}

export const traitPhrase = (name: TraitName): string => TRAIT_PHRASES[name];

export const uncheckedPhrase = (reason: FailureReason | GapReason): string =>
  `could not be fully checked, because ${UNCHECKED_BECAUSE[reason]}`;

export function typePhrase(type: string): string {
  if (type === 'empty') return 'is empty';
  // These two names would tell the uploader nothing. A locked Office file is a `cfb`.
  return `is not of an accepted type${type === 'unknown' || type === 'cfb' ? '' : ` (it is ${type})`}`;
}

export function sizePhrase(maxBytes: number): string {
  const [unit, name] = maxBytes % MB === 0 ? [MB, 'MB'] : maxBytes % KB === 0 ? [KB, 'KB'] : [1, 'bytes'];
  return `is larger than the limit of ${(maxBytes / unit).toLocaleString('en-US')} ${name}`;
}

/** A name must not break the line, or turn the rest of the sentence around. */
const DISRUPTIVE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** The readers' labels for parts that have no name, and the words that lead from each to what holds it. */
const UNNAMED_PARTS: [label: RegExp, words: string][] = [
  [/^\(data after the end\)$/, 'extra data at the end of'],
  [/^\(data before the start\)$/, 'extra data at the start of'],
  [/^\((file at byte|data URL) \d+\)$/, 'a file embedded in'],
  [/^\((unused sectors|unused bytes|XML package|properties)\)$/, 'data stored in'],
  [/^\(cover \d+\)$/, 'the cover picture of'],
  [/^$/, 'a file with no name in'],
];

const wordsFor = (name: string) => UNNAMED_PARTS.find(([label]) => label.test(name))?.[1];

/** "invoice.pdf in mail.eml in upload.zip contains a script." */
export function sentence(filename: string | null | undefined, path: string[], phrase: string): string {
  const parts = path.map((name) => wordsFor(name) ?? `${name} in`).reverse();
  const text = `${[...parts, filename || 'the file', phrase].join(' ')}.`.replace(DISRUPTIVE, '\uFFFD');
  const first = path.at(-1);
  const startsWithName = first === undefined ? !!filename : !wordsFor(first);
  return startsWithName ? text : text.charAt(0).toUpperCase() + text.slice(1);
}
