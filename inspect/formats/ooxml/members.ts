// Which members of a package are its structure, and which of those hold text.
import type { Member } from '../format';
import { isBinary, isDataXml, type Root, rootOf, startOf } from '../member-kinds';

const STANDARD_NAMESPACE = /^https?:\/\/(schemas\.openxmlformats\.org|purl\.oclc\.org)\//;
const MICROSOFT_NAMESPACE = /^(https?:\/\/schemas\.microsoft\.com\/|urn:schemas-microsoft-com:)/;
const CONTENT_NAMESPACE = /(wordprocessing|spreadsheet|presentation|drawing)ml|\/visio\/|\/relationships$/;
const BARE_ROOTS = /^(worksheet|workbook|sst|relationships)$/;
const FORMATTING_ROOTS = /^(theme|themeoverride|styles|stylesheet|calcchain)$/;

/** Properties, signatures and other programs' data, in any vocabulary. */
const DATA_NAME =
  /^(\[Content_Types\]|docProps\/(app|core|custom)|customXml\/item(Props)?\d*|_xmlsignatures\/sig\d*)\.xml$/i;
/** Under any other name, whoever unpacks it would open it with another program. */
const STRUCTURAL_NAME = /\.(xml|rels|vml|psmdcp)$/i;
const BINARY_NAME = /\/(printerSettings\/.*\.bin|fonts\/.*\.(odttf|fntdata))$/i;
/** R's openxlsx writes its printer settings in hex. */
const HEX_DUMP = /^([\da-f]{2}\s+)+[\da-f]{0,2}$/i;

function isOfficeXml({ name }: Member, root: Root): boolean {
  if (STANDARD_NAMESPACE.test(root.namespace)) return true;
  if (!STRUCTURAL_NAME.test(name) || !isDataXml(root)) return false;
  if (root.namespace) return MICROSOFT_NAMESPACE.test(root.namespace);
  // VML's root is in no namespace.
  const isDrawing = root.name === 'xml' && root.namespaces.some((each) => MICROSOFT_NAMESPACE.test(each));
  return isDrawing || /^(w|p|a|xdr)$/.test(root.prefix) || BARE_ROOTS.test(root.name);
}

/** Any other file in the zip is a part, whatever its name: an `altChunk`, or one that nothing refers to. */
export async function isStructure(member: Member): Promise<boolean> {
  const root = rootOf(member);
  if (root && isOfficeXml(member, root)) return STRUCTURAL_NAME.test(member.name);
  if (DATA_NAME.test(member.name)) return isDataXml(root);
  if (!BINARY_NAME.test(member.name)) return false;
  // Office for Mac keeps its printer settings as a property list.
  return root?.name === 'plist' || HEX_DUMP.test(startOf(member)) || isBinary(member);
}

export function holdsText(member: Member): boolean {
  const root = rootOf(member);
  if (!root) return false;
  // Office reads on to a root that padding has pushed out of sight.
  if (root.name === '') return true;
  if (!isOfficeXml(member, root) || FORMATTING_ROOTS.test(root.name)) return false;
  return !DATA_NAME.test(member.name) || CONTENT_NAMESPACE.test(root.namespace);
}

/** Properties, and the XML that content controls are bound to. */
export const holdsData = (member: Member): boolean =>
  /^(docProps|customXml)\//i.test(member.name) &&
  DATA_NAME.test(member.name) &&
  isDataXml(rootOf(member)) &&
  !holdsText(member);

/** Office follows its own links to a member, whatever its name. */
export async function isReadByOffice(member: Member): Promise<boolean> {
  const root = rootOf(member);
  return (root !== undefined && isOfficeXml(member, root)) || isStructure(member);
}
