// A package's members can have any name, so they are detected by their content type, or by their bytes.
import { readRange } from '../byte-ranges';
import type { PartFile, TraitWriter } from '../format';
import { readMemberElements } from '../zip-document';
import { readContentTypes } from './content-types';
import { isStructure } from './members';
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

export async function findPackageTraits(file: PartFile, traits: TraitWriter): Promise<void> {
  if (await hasMacroMember(file)) traits.add('macro');
  for (const member of file.members) {
    const link = BINARY_LINK.exec(readRange(member.path, 0, 8).toString('hex'))?.[1];
    if (link) traits.add(link === '1' ? 'auto_action' : 'external_content');
    if (await isStructure(member))
      await readMemberElements(member, TRAIT_MARKS, officeXmlListener(traits), traits);
  }
}
