import { bitmapFile } from '../bitmap';
import type { Storage } from '../compound/compound-file';
import { compoundFormat } from '../compound/compound-format';
import { PictureParts } from '../office-art/pictures';
import { shapeTexts } from '../office-art/shape-text';
import { addDocumentStreams } from '../office-art/xml-packages';
import { readRecords } from './records';
import { findWorkbookTraits } from './traits';

const [DRAWING_GROUP, DRAWING, OBJECT, CHART_FILL, HEADER_PICTURE] = [0xeb, 0xec, 0x5d, 0x1066, 0x866];
/** A sheet's background, and a picture of Excel 95. */
const IMAGE_RECORDS = [0xe9, 0x7f];
const [METAFILE, BITMAP] = [2, 9];

/** A file can hold both, the same sheets for Excel 97 and for Excel 95. */
const mainStream = (root: Storage) => root.stream('Workbook') ?? root.stream('Book');

/** Drawings are cut into records at any byte. Joins those of these types. */
function joinDrawings(stream: Buffer, types: number[]): Buffer {
  const joined = Buffer.allocUnsafeSlow(stream.length);
  let length = 0;
  for (const { type, body, continued } of readRecords(stream)) {
    // Past a certain size, a sheet's drawing goes on in the Continue records of an object.
    const start = type === HEADER_PICTURE ? 14 : type === OBJECT ? body.length : 0;
    if (!types.includes(type)) continue;
    for (const piece of [body.subarray(start), ...continued]) length += piece.copy(joined, length);
  }
  return joined.subarray(0, length);
}

export const xls = compoundFormat({
  identify: (root) =>
    mainStream(root) && { type: 'xls', mediaType: 'application/vnd.ms-excel', embedsFiles: true },

  async unpack(root, parts) {
    await addDocumentStreams(root, ['Workbook'], parts);
    const stream = mainStream(root)?.read() ?? Buffer.alloc(0);
    const pictures = new PictureParts(parts);
    await pictures.addBlips(joinDrawings(stream, [DRAWING_GROUP, CHART_FILL, HEADER_PICTURE]));
    for (const { type, body, continued } of readRecords(stream)) {
      if (!IMAGE_RECORDS.includes(type) || body.length < 8) continue;
      const [kind, data] = [body.readUInt16LE(), Buffer.concat([body.subarray(8), ...continued])];
      if (kind === BITMAP) await pictures.add(bitmapFile(data));
      // On Windows, a metafile follows its mapping mode and size.
      else if (kind === METAFILE && body[2] === 1)
        await pictures.add({ extension: 'wmf', content: data.subarray(8) });
      else await pictures.add({ extension: 'bin', content: data });
    }
  },

  findTraits(root, traits) {
    for (const name of ['Workbook', 'Book'])
      findWorkbookTraits(root.stream(name)?.read() ?? Buffer.alloc(0), traits);
  },

  async readText(root, text) {
    const stream = mainStream(root)?.read() ?? Buffer.alloc(0);
    (await import('./text')).writeWorkbookText(stream, text);
    for (const line of shapeTexts(joinDrawings(stream, [DRAWING, OBJECT]))) text.write(`${line}\n`);
  },
});
