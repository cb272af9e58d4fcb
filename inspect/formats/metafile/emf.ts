// [MS-EMF]. Places in a record count from its start.

import { bitmapFile } from '../bitmap';
import { readWhole } from '../byte-ranges';
import { decodeCodePage, WESTERN } from '../code-pages';
import type { Format } from '../format';
import { copyEmf } from './copy';
import { type Item, metafileReader, sumAdvances } from './drawing';
import { EmfPlusReader } from './emf-plus';

const [END, COMMENT, SMALL_TEXT_OUT] = [14, 70, 108];
const [TEXT_OUT_NARROW, TEXT_OUT_WIDE, POLY_TEXT_OUT_NARROW, POLY_TEXT_OUT_WIDE] = [83, 84, 96, 97];
const [IS_GLYPHS, HAS_NO_RECTANGLE, IS_SMALL, HAS_Y_ADVANCES] = [0x10, 0x100, 0x200, 0x2000];
const TEXT_OBJECT_BYTES = 40;

/** Where each record that draws a bitmap has the places and sizes of its header and its pixels. */
const BITMAP_AT: Record<number, number> = {
  76: 84,
  77: 84,
  78: 84,
  79: 96,
  80: 48,
  81: 48,
  94: 16,
  114: 84,
  116: 84,
};

const section = (record: Buffer, at: number) =>
  record.subarray(record.readUInt32LE(at)).subarray(0, record.readUInt32LE(at + 4));

/** 2.2.5 EmrText. Glyph numbers mean nothing without the font, which is not in the file. */
function readTextObject(record: Buffer, at: number, isWide: boolean): Item {
  const [length, start, options] = [
    record.readUInt32LE(at + 8),
    record.readUInt32LE(at + 12),
    record.readUInt32LE(at + 16),
  ];
  if (options & IS_GLYPHS) return { gap: 'no_text_layer' };
  const bytes = record.subarray(start, start + length * (isWide ? 2 : 1));
  const stride = options & HAS_Y_ADVANCES ? 8 : 4;
  const advancesAt = at + TEXT_OBJECT_BYTES <= record.length ? record.readUInt32LE(at + 36) : 0;
  const width =
    advancesAt > 0 ? sumAdvances(record.subarray(advancesAt, advancesAt + stride * length), 4, stride) : 0;
  const text = isWide ? bytes.toString('utf16le') : decodeCodePage(bytes, WESTERN);
  return { run: { text, x: record.readInt32LE(at), y: record.readInt32LE(at + 4), width } };
}

function* readRecord(type: number, record: Buffer): Iterable<Item> {
  const bitmapAt = BITMAP_AT[type];
  if (bitmapAt && record.length >= bitmapAt + 16) {
    const [header, pixels] = [section(record, bitmapAt), section(record, bitmapAt + 8)];
    if (pixels.length > 0) yield { picture: () => bitmapFile(header, pixels) };
  } else if (type === TEXT_OUT_NARROW || type === TEXT_OUT_WIDE)
    yield readTextObject(record, 36, type === TEXT_OUT_WIDE);
  else if (type === POLY_TEXT_OUT_NARROW || type === POLY_TEXT_OUT_WIDE) {
    // The strings of one record could all be the same long one.
    let charactersLeft = record.length;
    for (let index = 0; index < record.readUInt32LE(36); index++) {
      const at = 40 + index * TEXT_OBJECT_BYTES;
      charactersLeft -= record.readUInt32LE(at + 8);
      if (charactersLeft < 0) throw new RangeError('The strings overlap.');
      yield readTextObject(record, at, type === POLY_TEXT_OUT_WIDE);
    }
  } else if (type === SMALL_TEXT_OUT) {
    const [length, options] = [record.readUInt32LE(16), record.readUInt32LE(20)];
    const bytes = record.subarray(options & HAS_NO_RECTANGLE ? 36 : 52);
    const text =
      options & IS_SMALL ? bytes.toString('latin1', 0, length) : bytes.toString('utf16le', 0, 2 * length);
    yield options & IS_GLYPHS
      ? { gap: 'no_text_layer' }
      : { run: { text, x: record.readInt32LE(8), y: record.readInt32LE(12), width: 0 } };
  }
}

function* readItems(bytes: Buffer): Iterable<Item> {
  const plus = new EmfPlusReader();
  for (let at = 0; at + 8 <= bytes.length; ) {
    const [type, size] = [bytes.readUInt32LE(at), bytes.readUInt32LE(at + 4)];
    if (type === END) return;
    if (size < 8 || at + size > bytes.length) return yield { gap: 'unreadable' };
    const record = bytes.subarray(at, at + size);
    at += size;
    if (type === COMMENT && record.toString('latin1', 12, 16) === 'EMF+')
      yield* plus.read(record.subarray(16));
    else yield* readRecord(type, record);
  }
}

export const emf: Format = {
  identify: ({ head }) =>
    head.toString('hex', 0, 4) === '01000000' && head.toString('latin1', 40, 44) === ' EMF'
      ? { type: 'emf', mediaType: 'image/emf' }
      : undefined,
  rebuild: async (file, context) => ({ type: 'emf', content: copyEmf(await readWhole(file), context) }),
  ...metafileReader(readItems),
};
