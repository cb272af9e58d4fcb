// A package's members can have any name, so they are detected by their content type, or by their bytes.

import { readRange } from '../byte-ranges';
import type { Member, PartFile, TraitWriter } from '../format';
import { rootOf } from '../member-kinds';
import { type Element, hasAttribute, readElements } from '../text/elements';
import { quickText } from '../text/quick-text';
import { findMember, openMember, readMemberElements } from '../zip-document';
import { readContentTypes } from './content-types';
import { isReadByOffice } from './members';
import { officeXmlListener, TRAIT_MARKS } from './xml-traits';

const MACRO_TYPE = /vbaProject$|macrosheet/i;
/** [MS-XLSB] BrtBeginSupBook, which starts a member that links to DDE (1) or OLE (2): its type, its length and its kind. */
const BINARY_LINK = /^e802(?:[89a-f].){0,3}[0-7].0([12])00/;

async function hasMacroMember(file: PartFile): Promise<boolean> {
  const types = await readContentTypes(file);
  const macroTypes = new Set(types.all.filter((type) => MACRO_TYPE.test(type)));
  return file.members.some(
    ({ name }) => /^xl\/macrosheets\//i.test(name) || types.of(name).some((type) => macroTypes.has(type)),
  );
}

/** A chart holds its own numbers, and goes to its workbook only when it is edited, unless it says otherwise. */
async function isOfStillChart(file: PartFile, { name }: Member): Promise<boolean> {
  const chart =
    /\/charts\/_rels\//i.test(name) && findMember(file, name.replace(/_rels\/(.*)\.rels$/i, '$1'));
  if (!chart || rootOf(chart)?.name !== 'chartspace') return false;
  let updates = false;
  const open = (element: Element) => {
    updates ||= element.name === 'autoupdate' && !hasAttribute(element, 'val', /^(0|false)$/);
  };
  await readElements(quickText(openMember(chart)), 'xml', [{ open }]);
  return !updates;
}

export async function findPackageTraits(file: PartFile, traits: TraitWriter): Promise<void> {
  if (await hasMacroMember(file)) traits.add('macro');
  for (const member of file.members) {
    const link = BINARY_LINK.exec(readRange(member.path, 0, 8).toString('hex'))?.[1];
    if (link) traits.add(link === '1' ? 'auto_action' : 'external_content');
    if (!(await isReadByOffice(member))) continue;
    const listener = officeXmlListener(traits, { isOfStillChart: await isOfStillChart(file, member) });
    await readMemberElements(member, TRAIT_MARKS, listener, traits);
  }
}
