// Formats that have a name here, and no reader.

import { fileTypeFromBuffer } from 'file-type/core';
import type { ContentAnalysisName, TraitName } from '../../core/contract/vocabulary';
import { streamRange } from './byte-ranges';
import type { FileType, Format } from './format';
import { findLocation } from './pictures/location';
import { programTrait } from './program';
import { magicOf } from './sniff';
import { searchStrings } from './strings';

const DOCUMENTS = /^(mobi|indd|ps|eps|dwg|skp|sketch|fbx)$/;
const RECORDS = /^(parquet|avro|arrow|sqlite|sav|shp|pcap|reg|dat|crx)$/;

/** Documents and pictures that file-type does not know, by their first bytes in hex. */
const MORE_MAGIC: [RegExp, type: string, mediaType: string][] = [
  [/^41542654464f524d/, 'djvu', 'image/vnd.djvu'],
  [/^3[12]be000000ab/, 'wri', 'application/x-mswrite'],
  [/^62706c69737430/, 'plist', 'application/x-bplist'],
  // QuickTime needs no brand, and its boxes can come in any order.
  [/^00.{6}(736b6970|706e6f74|75756964)/, 'mov', 'video/quicktime'],
  [/^ff575043/, 'wpd', 'application/vnd.wordperfect'],
  [/^503[4-7](0a|0d|20)/, 'pnm', 'image/x-portable-anymap'],
  [/^0a0[02-5]010[1248]/, 'pcx', 'image/vnd.zbrush.pcx'],
];

const UNREAD: ContentAnalysisName[] = ['nsfw', 'text'];

export const other: Format = {
  async identify({ head }) {
    if (head.length === 0) return { type: 'empty', mediaType: 'application/x-empty' };
    const [, type, mediaType] = MORE_MAGIC.find(([magic]) => magic.test(head.toString('hex', 0, 16))) ?? [];
    if (type && mediaType) return { type, mediaType, unsupported: UNREAD };
    const { ext, mime } = (await magicOf(head)) ?? {};
    if (!ext || !mime) return undefined;
    const found: FileType = { type: ext.toLowerCase(), mediaType: mime };
    if (DOCUMENTS.test(ext) || /^(image|video)\/|dicom|ogg$|realmedia$|asf$/.test(mime))
      return { ...found, unsupported: UNREAD };
    if (RECORDS.test(ext)) return { ...found, unsupported: ['text'] };
    return programTrait(head, ext) ? found : undefined;
  },

  /** A camera's raw picture has no reader, but has the same Exif. */
  async findTraits(file, traits) {
    if ((await magicOf(file.head))?.mime.startsWith('image/')) await findLocation(file, traits);
  },
};

/** Fonts, profiles and the like, and data of no known type. An editor shows the words in any of them. */
export const binaryData: Format = {
  async identify({ head }) {
    const isBinaryData = true;
    const magic = await magicOf(head);
    if (magic) return { type: magic.ext.toLowerCase(), mediaType: magic.mime, isBinaryData };
    if (head.toString('latin1', 0, 8) === '\0\0\0\x01Bud1')
      return { type: 'ds_store', mediaType: 'application/x-ds-store', isBinaryData };
    return { type: 'unknown', mediaType: 'application/octet-stream', traits: ['unknown_data'], isBinaryData };
  },
  readText: ({ path }, text) => searchStrings(streamRange(path, 0), text),
};

/** A JAR's members are all parts. Apple's documents keep their text in a format of their own. */
export const otherZip: Format = {
  async identifyZip({ head, members }) {
    if (members.some(({ name }) => name === 'Index/Document.iwa' || name === 'Index.zip'))
      return { type: 'iwork', mediaType: 'application/vnd.apple.iwork', unsupported: ['text'] };
    const has = (name: string) => members.some((member) => member.name.toLowerCase() === name);
    const traits: TraitName[] = ['archive', 'executable'];
    if (has('androidmanifest.xml') || has('classes.dex'))
      return { type: 'apk', mediaType: 'application/vnd.android.package-archive', traits };
    const magic = await fileTypeFromBuffer(head).catch(() => undefined);
    if (magic?.ext === 'xpi') return { type: 'xpi', mediaType: magic.mime, traits: ['archive'] };
    if (has('meta-inf/manifest.mf')) return { type: 'jar', mediaType: 'application/java-archive', traits };
    return magic?.ext === '3mf' ? { type: '3mf', mediaType: magic.mime } : undefined;
  },
};
