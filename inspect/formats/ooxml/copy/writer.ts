// Of a document's properties, a copy keeps which version of Office wrote it: readers take their defaults
// for charts and row heights from that.
import type { Member } from '../../format';
import { decodePath } from '../../text/decode';
import { rewriteXml } from '../../text/rewrite-xml';

const NAMESPACE = 'http://schemas.openxmlformats.org/officeDocument/2006/extended-properties';
const KEPT = new Map([
  ['Application', /^(Microsoft( Office| Macintosh)?( Word| Excel| PowerPoint)?|LibreOffice)/],
  ['AppVersion', /^\d\d\.\d{4}$/],
]);

export async function copyWriter({ path }: Member): Promise<Buffer> {
  const elements = new Map<string, string>();
  await rewriteXml(decodePath(path), {
    text({ name }, text) {
      const value = KEPT.get(name)?.exec(text)?.[0];
      if (value) elements.set(name, `<${name}>${value}</${name}>`);
      return '';
    },
  });
  return Buffer.from(`<Properties xmlns="${NAMESPACE}">${[...elements.values()].join('')}</Properties>`);
}
