// [MS-OXMSG]: each long property is a stream, and each recipient and attachment a storage.
import type { Storage, Stream } from '../compound/compound-file';
import { compoundFormat } from '../compound/compound-format';
import { addObject, addStreams } from '../compound/embedded';
import {
  ATTACHMENT_DATA,
  addBodies,
  codePageOf,
  describeAttachment,
  INTEGER,
  isBody,
  type Property,
  writeFields,
} from './message';

const FIXED_PROPERTIES = '__properties_version1.0';
const ROW_BYTES = 16;
/** The id and the type, and for one of several values its index. */
const PROPERTY_NAME = /^__substg1\.0_([\da-f]{4})([\da-f]{4})(-[\da-f]{8})?$/i;
const IS_LIST = 0x1000;

function longProperties({ streams }: Storage): (Property & { stream: Stream })[] {
  return streams.flatMap((stream) => {
    const [, id, type = '', index] = PROPERTY_NAME.exec(stream.name) ?? [];
    if (!id) return [];
    const itemType = Number.parseInt(type, 16) & (index ? ~IS_LIST : ~0);
    return { id: Number.parseInt(id, 16), type: itemType, read: () => stream.read(), stream };
  });
}

/** The rows follow a header of 32 bytes, or of 24 in an attached message. */
function* integerProperties(message: Storage): Iterable<Property> {
  const rows = message.stream(FIXED_PROPERTIES)?.read(64 * 1024) ?? Buffer.alloc(0);
  for (let at = rows.length % ROW_BYTES === 8 ? 24 : 32; at + ROW_BYTES <= rows.length; at += ROW_BYTES) {
    if (rows.readUInt16LE(at) === INTEGER)
      yield { id: rows.readUInt16LE(at + 2), type: INTEGER, read: () => rows.subarray(at + 8) };
  }
}

const childrenOf = (message: Storage, prefix: string) =>
  message.storages.filter(({ name }) => name.toLowerCase().startsWith(prefix));

export const msg = compoundFormat({
  identify: (root) =>
    root.streams.some(({ name }) => PROPERTY_NAME.test(name))
      ? { type: 'msg', mediaType: 'application/vnd.ms-outlook' }
      : undefined,

  async unpack(root, parts) {
    const [long, integers] = [longProperties(root), [...integerProperties(root)]];
    const codePage = codePageOf(integers);
    const bodies = long.filter((each) => isBody(each) && each.stream.sizeBytes > 0);
    const taken = new Set<Storage | Stream>(bodies.map(({ stream }) => stream));
    await addBodies([...bodies, ...integers], codePage, parts);
    for (const attachment of childrenOf(root, '__attach_')) {
      const properties = longProperties(attachment);
      const { name, otherNames, declaredType } = describeAttachment(properties, codePage);
      for (const { stream } of properties.filter(({ id }) => id === ATTACHMENT_DATA)) {
        taken.add(stream);
        await parts.add(name, stream.chunks(), { declaredType });
        parts.alsoNamed(name, otherNames);
      }
      // An attached message or an OLE object.
      for (const object of childrenOf(attachment, '__substg1.0_3701')) {
        taken.add(object);
        // A message goes by its subject, which is no file name, however it ends.
        const origin = object.stream(FIXED_PROPERTIES) && 'body';
        await addObject(name, object, {
          ...parts,
          add: (part, bytes, options) => parts.add(part, bytes, { origin, ...options }),
        });
      }
    }
    await addStreams(root, parts, { taken });
  },

  readText(root, text) {
    const properties = [root, ...childrenOf(root, '__recip_')].flatMap(longProperties);
    writeFields(properties, codePageOf([...integerProperties(root)]), text);
  },
});
