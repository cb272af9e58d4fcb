// winmail.dat, in which Outlook wraps a message's formatting and attachments.
import { addTrailingData } from '../byte-ranges';
import type { Format } from '../format';
import {
  ATTACHMENT_DATA,
  addBodies,
  codePageOf,
  describeAttachment,
  isBody,
  OBJECT,
  writeFields,
} from './message';
import { readMessage } from './tnef-attributes';

const SIGNATURE = '789f3e22';

export const tnef: Format = {
  identify: ({ head }) =>
    head.toString('hex', 0, 4) === SIGNATURE
      ? { type: 'tnef', mediaType: 'application/vnd.ms-tnef', isContainer: true, isDocument: true }
      : undefined,

  async unpack(file, parts) {
    const {
      properties,
      attachments,
      codePage = codePageOf(properties),
      unread,
      end,
      isDamaged,
    } = await readMessage(file);
    await addBodies(properties, codePage, parts);
    for (const attachment of [properties, ...attachments]) {
      const { name, otherNames, declaredType } = describeAttachment(attachment, codePage);
      const hasObject = attachment.some(({ type }) => type === OBJECT);
      for (const property of attachment) {
        const { id, type, read } = property;
        // Beside an object, the plain data is a note for old mail programs.
        if (id === ATTACHMENT_DATA)
          await parts.add(name, read(), { declaredType, isStructure: hasObject && type !== OBJECT });
        else if (attachment !== properties || !isBody(property)) unread.push(read());
      }
      parts.alsoNamed(name, otherNames);
    }
    // Zeros lead, so that the whole is not taken for what its first value looks like.
    await parts.add('(properties)', Buffer.concat([Buffer.alloc(16), ...unread]), { isStructure: true });
    if (end !== undefined) await addTrailingData(file.path, end, parts);
    if (isDamaged) throw new Error('The message is damaged.');
  },

  async readText(file, text) {
    const { properties, codePage = codePageOf(properties), isDamaged } = await readMessage(file);
    if (isDamaged) text.gap('unreadable');
    writeFields(properties, codePage, text);
  },
};
