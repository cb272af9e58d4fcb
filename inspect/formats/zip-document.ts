// For the formats that are a zip of XML files.
import { MB } from '../../core/contract/limits';
import { Failure, needsPassword, OverBudget } from '../failure';
import { readHead, readRange } from './byte-ranges';
import type { Member, PartFile, TraitWriter } from './format';
import { decodePath } from './text/decode';
import { expandEntities } from './text/document-type';
import { type ElementListener, readElements } from './text/elements';
import { readMarkup } from './text/markup';
import { hasMatch, quickText, type TextFile } from './text/quick-text';

/** In any letter case. */
export const findMember = ({ members }: PartFile, name: string): Member | undefined =>
  members.find((member) => member.name.toLowerCase() === name.toLowerCase());

/** The start of the member with this name. Empty if there is none. */
export function memberText(file: PartFile, name: string): string {
  const member = findMember(file, name);
  return member ? readRange(member.path, 0, Math.min(member.sizeBytes, 4 * MB)).toString() : '';
}

/** The values that an attribute of an element has in one XML member. */
export async function attributesIn(
  file: PartFile,
  name: string,
  element: string,
  attribute: string,
): Promise<Set<string>> {
  const member = findMember(file, name);
  const values = new Set<string>();
  let current = '';
  await readMarkup(member ? decodePath(member.path) : [], 'xml', {
    open(opened) {
      current = opened;
    },
    attribute(found, value) {
      if (current === element && found === attribute) values.add(value);
    },
    close() {},
    text() {},
  });
  return values;
}

export const openMember = (member: Member): TextFile => ({
  ...member,
  head: readHead(member.path, member.sizeBytes),
});

/** Looks for traits in a member, if it is XML and matches the pattern. */
export async function readMemberElements(
  member: Member,
  pattern: RegExp,
  listener: ElementListener,
  traits: TraitWriter,
): Promise<void> {
  const file = openMember(member);
  const isXml = /^[\s\0\xbb\xbf\xef\xfe\xff]*(<|$)/.test(file.head.toString('latin1', 0, 256));
  if (isXml && (await hasMatch(file, pattern)))
    await readElements(expandEntities(quickText(file), traits), 'xml', [listener]);
}

/** Reads these members in the order of their names, the main one first. Fails if the zip was not whole. */
export async function readMembers(
  { damage }: PartFile,
  members: Member[],
  main: RegExp,
  read: (member: Member) => Promise<void>,
): Promise<void> {
  if (damage === 'encrypted') throw needsPassword();
  const collator = new Intl.Collator('en', { numeric: true });
  const inOrder = members.toSorted(
    (a, b) => Number(main.test(b.name)) - Number(main.test(a.name)) || collator.compare(a.name, b.name),
  );
  for (const member of inOrder) await read(member);
  if (damage === 'limit_exceeded') throw new OverBudget();
  if (damage)
    throw new Failure('unreadable', 'The document is damaged, so not all of its text could be read.');
}
