// [MS-WMF]: clip art, and the picture that stands for an embedded object.

import { bitmapFile } from '../bitmap';
import { readWhole } from '../byte-ranges';
import { decodeCodePage, FONT_CODE_PAGES, WESTERN } from '../code-pages';
import type { Format } from '../format';
import { copyWmf } from './copy';
import { type Item, metafileReader, sumAdvances } from './drawing';

const PLACEABLE = 'd7cdc69a';
const [PLACEABLE_BYTES, HEADER_BYTES, RECORD_HEADER_BYTES] = [22, 18, 6];
/** In memory or on disk, a header of nine words, and version 1 or 3. */
const HEADER = /^0[12]000900000[13]/;
const [END, TEXT_OUT, EXT_TEXT_OUT, CREATE_FONT] = [0, 0x521, 0xa32, 0x2fb];
const HAS_RECTANGLE = 0x6;
/** Where the DIB starts in DibBitBlt, DibStretchBlt, SetDibToDev, StretchDib and DibCreatePatternBrush. */
const BITMAP_AT: Record<number, number> = { 2368: 16, 2881: 20, 3379: 18, 3907: 22, 322: 4 };
/** BitBlt and StretchBlt, whose bitmaps are in the format of one kind of screen. */
const DEVICE_BITMAPS = [0x922, 0xb23];
/** Without a bitmap, those records only fill a rectangle, and are shorter than this. */
const SHORTEST_WITH_BITMAP = 36;

const headerAt = (bytes: Buffer) => (bytes.toString('hex', 0, 4) === PLACEABLE ? PLACEABLE_BYTES : 0);

function* readItems(bytes: Buffer): Iterable<Item> {
  // A font is nearly always chosen right after it is made.
  let codePage = WESTERN;
  for (let at = headerAt(bytes) + HEADER_BYTES; at + RECORD_HEADER_BYTES <= bytes.length; ) {
    const [size, type] = [2 * bytes.readUInt32LE(at), bytes.readUInt16LE(at + 4)];
    if (type === END) return;
    if (size < RECORD_HEADER_BYTES || at + size > bytes.length) return yield { gap: 'unreadable' };
    const body = bytes.subarray(at + RECORD_HEADER_BYTES, at + size);
    at += size;
    const bitmapAt = BITMAP_AT[type];
    if (type === CREATE_FONT) codePage = FONT_CODE_PAGES[body[13] ?? 0] ?? WESTERN;
    else if (type === TEXT_OUT && body.length >= 6) {
      const text = decodeCodePage(body.subarray(2, 2 + body.readUInt16LE()), codePage);
      yield {
        run: { text, y: body.readInt16LE(body.length - 4), x: body.readInt16LE(body.length - 2), width: 0 },
      };
    } else if (type === EXT_TEXT_OUT && body.length >= 8) {
      const length = body.readUInt16LE(4);
      const start = body.readUInt16LE(6) & HAS_RECTANGLE && body.length >= 16 + length ? 16 : 8;
      const text = decodeCodePage(body.subarray(start, start + length), codePage);
      const width = sumAdvances(body.subarray(start + length + (length & 1)), 2);
      yield { run: { text, y: body.readInt16LE(), x: body.readInt16LE(2), width } };
    } else if (body.length < SHORTEST_WITH_BITMAP) continue;
    else if (bitmapAt && isBitmap(body.subarray(bitmapAt)))
      yield { picture: () => bitmapFile(body.subarray(bitmapAt)) };
    else if (DEVICE_BITMAPS.includes(type)) yield { gap: 'unsupported_format' };
  }
}

/** A brush can hold an older kind of bitmap, of 8 by 8 pixels. */
const isBitmap = (dib: Buffer) =>
  [12, 40, 52, 56, 108, 124].includes(dib.readUInt32LE()) && dib.length > dib.readUInt32LE();

export const wmf: Format = {
  identify: ({ head }) =>
    HEADER.test(head.toString('hex', headerAt(head), headerAt(head) + 6))
      ? { type: 'wmf', mediaType: 'image/wmf' }
      : undefined,
  rebuild: async (file, context) => ({
    type: 'wmf',
    content: copyWmf(await readWhole(file), headerAt(file.head), context),
  }),
  ...metafileReader(readItems),
};
