import { decodeCodePage, WESTERN } from '../code-pages';
import type { Storage } from '../compound/compound-file';
import { compoundFormat } from '../compound/compound-format';
import { PictureParts } from '../office-art/pictures';
import { shapeTexts } from '../office-art/shape-text';
import { addDocumentStreams } from '../office-art/xml-packages';
import { markDeletions } from './deletions';
import { dropDownChoices } from './form-fields';
import { readPieces, writeCharacters } from './text';
import { findFieldTraits, hasRemoteTemplate } from './traits';

// [MS-DOC] 2.5.1: places in the header of the main stream.
const [VERSION_AT, FLAGS_AT, FORMATTING_AT, TEMPLATE_AT, CLX_AT, DRAWINGS_AT] = [
  2, 10, 0xfa, 0x19a, 0x1a2, 0x22a,
];
const [LANGUAGE_AT, EARLY_TEXT_AT] = [6, 0x18];
const [IS_FAST_SAVED, HAS_PICTURES] = [4, 8];
/** [MS-LCID]: those that Windows writes in code page 1252. */
const WESTERN_LANGUAGES = [0x03, 0x06, 0x07, 0x09, 0x0a, 0x0b, 0x0c, 0x0f, 0x10, 0x13, 0x14, 0x16, 0x1d];
const USES_TABLE_1 = 0x200;
/** Word 6 and 95 wrote 101 to 105. */
const FIRST_VERSION_READ = 0xc0;

function isWord97(root: Storage): boolean {
  const header = root.stream('WordDocument')?.read(4);
  return header?.length === 4 && header.readUInt16LE(VERSION_AT) >= FIRST_VERSION_READ;
}

/** Word 6 and 95 keep their text in one run, unless it was saved fast. Their pictures are not read. */
function isPlainWord95(root: Storage): boolean {
  const header = root.stream('WordDocument')?.read(EARLY_TEXT_AT + 8);
  if (header?.length !== EARLY_TEXT_AT + 8 || header.readUInt16LE() !== 0xa5dc) return false;
  const isWestern = WESTERN_LANGUAGES.includes(header.readUInt8(LANGUAGE_AT));
  return isWestern && (header.readUInt16LE(FLAGS_AT) & (IS_FAST_SAVED | HAS_PICTURES)) === 0;
}

const earlyText = (document: Buffer) =>
  decodeCodePage(
    document.subarray(document.readUInt32LE(EARLY_TEXT_AT), document.readUInt32LE(EARLY_TEXT_AT + 4)),
    WESTERN,
  );

/** Finds a part of the table stream by the place in the header that states its start and length. */
function sectionsOf(root: Storage, document: Buffer): (at: number) => Buffer {
  const table = root.stream(document.readUInt16LE(FLAGS_AT) & USES_TABLE_1 ? '1Table' : '0Table')?.read();
  if (!table) throw new Error('The document has no table stream.');
  return (at) => table.subarray(document.readUInt32LE(at)).subarray(0, document.readUInt32LE(at + 4));
}

export const doc = compoundFormat({
  identify: (root) =>
    root.stream('WordDocument') && {
      type: 'doc',
      mediaType: 'application/msword',
      embedsFiles: true,
      unsupported: isWord97(root) || isPlainWord95(root) ? undefined : ['text', 'nsfw'],
    },

  async unpack(root, parts) {
    await addDocumentStreams(root, ['1Table', '0Table', 'Data'], parts);
    const pictures = new PictureParts(parts);
    // Pictures in the text are in Data, and floating ones in either of the others.
    for (const name of ['Data', 'WordDocument', '1Table', '0Table'])
      await pictures.addBlips(root.stream(name)?.read());
  },

  findTraits(root, traits) {
    const document = root.stream('WordDocument')?.read() ?? Buffer.alloc(0);
    // Word 6 and 95 have other tables, and one byte to a character.
    if (!isWord97(root)) return findFieldTraits([{ text: earlyText(document) }], traits);
    const section = sectionsOf(root, document);
    if (hasRemoteTemplate(section(TEMPLATE_AT))) traits.add('external_content');
    findFieldTraits(readPieces(document, section(CLX_AT), undefined), traits);
  },

  readText(root, text) {
    const document = root.stream('WordDocument')?.read();
    if (document && isPlainWord95(root))
      return writeCharacters([{ text: earlyText(document), isDeleted: false }], text);
    if (!document || !isWord97(root)) return;
    const section = sectionsOf(root, document);
    writeCharacters(
      readPieces(document, section(CLX_AT), markDeletions(document, section(FORMATTING_AT))),
      text,
    );
    const data = root.stream('Data')?.read();
    for (const lines of [shapeTexts(section(DRAWINGS_AT)), shapeTexts(data), dropDownChoices(data)]) {
      for (const line of lines) text.write(`${line}\n`);
    }
  },
});
