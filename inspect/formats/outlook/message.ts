// What MSG and winmail.dat share: a message is a set of numbered properties ([MS-OXPROPS]).
import { decodeCodePage, WESTERN } from '../code-pages';
import type { PartWriter, TextWriter } from '../format';
import { charsetOf, windowsCodePage } from './charsets';
import { decompressRtf } from './compressed-rtf';

export const [NARROW_STRING, WIDE_STRING, BINARY, OBJECT, INTEGER] = [0x1e, 0x1f, 0x102, 0x0d, 0x03];
export const [SUBJECT, BODY, ATTACHMENT_DATA, SHORT_FILE_NAME] = [0x37, 0x1000, 0x3701, 0x3704];
const [RTF_BODY, HTML_BODY, LONG_FILE_NAME, DISPLAY_NAME, MEDIA_TYPE] = [
  0x1009, 0x1013, 0x3707, 0x3001, 0x370e,
];
const [INTERNET_CODE_PAGE, MESSAGE_CODE_PAGE] = [0x3fde, 0x3ffd];

/** The message's class, routing headers, ids and address types: no mail program shows them. */
const HIDDEN = new Set([
  ...[0x1a, 0x4b, 0x7d, 0x1035, 0x1039, 0x1042, 0x1046, 0x3712, 0x3713, 0x370e, 0x3703, 0xe28, 0xe29],
  ...[0x64, 0x66, 0x68, 0x75, 0x77, 0x79, 0xc1e, 0x3002, 0x4022, 0x4024],
]);
/** An address inside Exchange, a GUID, or the id of a message. */
const IDENTIFIER = /^(\/o=.*|\{?[\da-f-]{36}\}?|<\S*>)$/i;

export interface Property {
  id: number;
  type: number;
  read(): Buffer;
}

const isString = ({ type }: Property) => type === NARROW_STRING || type === WIDE_STRING;
export const isBody = ({ id }: Property) => id === BODY || id === RTF_BODY || id === HTML_BODY;

function numberOf(properties: Property[], id: number): number | undefined {
  const bytes = properties.find((each) => each.id === id && each.type === INTEGER)?.read();
  return (bytes && bytes.length >= 4 && bytes.readUInt32LE()) || undefined;
}

/** The code page of a message's narrow strings. */
export function codePageOf(message: Property[]): number {
  const internet = numberOf(message, INTERNET_CODE_PAGE) ?? WESTERN;
  return numberOf(message, MESSAGE_CODE_PAGE) ?? windowsCodePage(internet);
}

function textOf({ type, read }: Property, codePage: number): string {
  const text = type === WIDE_STRING ? read().toString('utf16le') : decodeCodePage(read(), codePage);
  let end = text.length;
  while (text[end - 1] === '\0') end--;
  return text.slice(0, end);
}

export async function addBodies(message: Property[], codePage: number, parts: PartWriter): Promise<void> {
  const origin = 'body';
  const htmlCodePage = numberOf(message, INTERNET_CODE_PAGE);
  for (const property of message.filter(isBody)) {
    const [name, mediaType] = property.id === BODY ? ['body.txt', 'text/plain'] : ['body.html', 'text/html'];
    if (property.id === RTF_BODY) await parts.add('body.rtf', decompressRtf(property.read()), { origin });
    else if (isString(property))
      await parts.add(name, Buffer.from(textOf(property, codePage)), {
        declaredType: `${mediaType}; charset=utf-8`,
        origin,
      });
    else
      await parts.add(name, property.read(), { declaredType: mediaType + charsetOf(htmlCodePage), origin });
  }
}

export function describeAttachment(
  attachment: Property[],
  codePage: number,
): { name: string; otherNames: string[]; declaredType?: string } {
  const find = (id: number) => {
    const property = attachment.find((each) => each.id === id && isString(each));
    return (property && textOf(property, codePage)) || undefined;
  };
  const [name = 'attachment', ...otherNames] = [LONG_FILE_NAME, SHORT_FILE_NAME, DISPLAY_NAME].flatMap(
    (id) => find(id) ?? [],
  );
  return { name, otherNames, declaredType: find(MEDIA_TYPE)?.slice(0, 200) };
}

/** Every string but the bodies: the subject and the people, and the fields of a contact, task or meeting. */
export function writeFields(properties: Property[], codePage: number, text: TextWriter): void {
  // Outlook stores a subject or an address under several numbers.
  const written = new Set(['']);
  for (const property of properties) {
    if (!isString(property) || isBody(property) || HIDDEN.has(property.id)) continue;
    const value = textOf(property, codePage).trim();
    if (!written.has(value) && !IDENTIFIER.test(value)) text.write(`${value}\n`);
    written.add(value);
  }
}
