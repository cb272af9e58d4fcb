import fc from 'fast-check';
import { compound as anyCompound } from '../../../inspect/formats/compound';
import { doc } from '../../../inspect/formats/doc';
import { emf } from '../../../inspect/formats/metafile/emf';
import { wmf } from '../../../inspect/formats/metafile/wmf';
import { msg } from '../../../inspect/formats/outlook/msg';
import { tnef } from '../../../inspect/formats/outlook/tnef';
import { ppt } from '../../../inspect/formats/ppt';
import { rtf } from '../../../inspect/formats/rtf';
import { xls } from '../../../inspect/formats/xls';
import { readSheetRecords } from '../../../inspect/formats/xlsb';
import { zip } from '../../support/archives';
import * as office from '../../support/binary-office';
import { readWith } from '../../support/format-reader';
import * as drawn from '../../support/metafiles';
import * as outlook from '../../support/outlook-samples';

fc.configureGlobal({ seed: 20_261_226, numRuns: 200 });

const { biff, biffString, blip, CELL, dib, join, record, u16, u32, wide, zeros } = office;

/** Lengths, offsets and counts go wrong most at these. */
const edge = fc.oneof(
  fc.constantFrom(0, 1, -1, -2, 0x7fffffff, 0x80000000, 0xffff),
  fc.nat(64),
  fc.integer(),
);
const damage = fc.record({
  writes: fc.array(fc.record({ at: fc.nat(), value: edge, bytes: fc.constantFrom(1, 2, 4) }), {
    minLength: 1,
    maxLength: 6,
  }),
  cut: fc.option(fc.nat(), { freq: 2 }),
  stream: fc.nat(),
});

function damaged(whole: Buffer, { writes, cut }): Buffer {
  const bytes = Buffer.from(whole);
  // Most of a sample is padding, so the damage goes next to bytes that are something else.
  const places = [...bytes.keys()].filter((at) => [-2, 0, 2].some((step) => bytes[at + step] % 255 > 0));
  for (const { at, value, bytes: length } of writes)
    u32(value).copy(bytes, places[at % places.length] ?? 0, 0, length);
  return cut === null ? bytes : bytes.subarray(0, cut % bytes.length);
}

const file = (whole: Buffer) => (how) => damaged(whole, how);
const streams = (all) => (how) => {
  const name = Object.keys(all)[how.stream % Object.keys(all).length];
  return office.compound({ ...all, [name]: damaged(join(all[name]), how) });
};

const metafile = drawn.emf(
  drawn.emfText('text'),
  drawn.emfBitmap(dib(2)),
  drawn.emfRecord(97, zeros(28), u32(1, 5, 5, 2, 80), zeros(24), wide('ab')),
  drawn.emfPlus(0x4008, 0x8500, u32(40, 0, 1, 2, 2, 8, 0x30803, 0, 0, 1, 7)),
  drawn.emfPlus(0x4036, 0, u32(0, 1, 0, 2), wide('ab'), zeros(16)),
);
const drawings = join(
  blip.dib(dib(4)),
  blip.emf(metafile),
  office.shapeProperty(0x382, office.hyperlink('url')),
  zip({ '[Content_Types].xml': '<?xml?>' }),
);
const native = office.packaged('a.txt', Buffer.from('text'));
const word = {
  ...office.docStreams([{ narrow: 'a\x13b' }, { deleted: 'c' }, '\x14d\x15'], { drawings }),
  ...office.inStorage('ObjectPool/_1', office.nativeStream(native)),
};
const properties = {
  '0037001F': 'Hello',
  '3FDE0003': 1251,
  '8001001E': 'x',
  '10090102': outlook.compressedRtf(9, 'abc', 3500),
};
const sheet = office.workbook(
  biff(0xfc, u32(2, 2), u16(4), '\x0c', u16(1), u32(2), 'ab'),
  biff(0x3c, '\x01', wide('cd'), zeros(6), biffString('e')),
  biff(0x1b8, zeros(8), office.hyperlink('url')),
  biff(0xbd, CELL, u32(6), u16(0)),
  biff(0xe9, u16(9, 1), u32(52), dib(2)),
  biff(0xeb, drawings),
);
const slides = join(office.slideText('text'), office.pptObject(native), drawings);
const edits = join(
  record(0x1772, u32((2 << 20) + 1, 0, 8)),
  record(0xff5, [zeros(12), u32(slides.length), zeros(12)]),
);

test.each([
  [
    'a compound file',
    anyCompound,
    file(office.compound({ ...office.inStorage('A', word), Large: zeros(5000) })),
  ],
  ['a DOC', doc, streams(word)],
  ['an XLS', xls, streams({ Workbook: sheet })],
  [
    'a PPT',
    ppt,
    streams({
      'PowerPoint Document': join(slides, edits),
      'Current User': record(0xff6, u32(20, 0, slides.length + 20)),
    }),
  ],
  ['an MSG', msg, streams(outlook.msgStreams(properties, { attachments: [{ '37010102': 'data' }] }))],
  [
    'a winmail.dat',
    tnef,
    file(
      outlook.tnef(
        outlook.attribute(1, 0x69003, outlook.propertyList(properties)),
        outlook.tnefAttachment('a', 'data', properties),
      ),
    ),
  ],
  ['an EMF', emf, file(metafile)],
  [
    'a WMF',
    wmf,
    file(
      drawn.wmf(
        drawn.wmfText('text'),
        drawn.wmfRecord(0x521, u16(2), 'ab', u16(1, 1)),
        drawn.wmfRecord(0xf43, zeros(22), dib(2)),
      ),
    ),
  ],
])(
  '%s with any damage is read to an end, and gives no more than a few times its size',
  (_name, format, make) => fc.assert(fc.asyncProperty(damage, (how) => expectBounded(format, make(how)))),
);

test('so is an RTF of any words', () => {
  const words = String.raw`{ { } } \* \pict \objdata \dibitmap \bin4 \bin-1 \bin99999999999 \uc-1 \uc9 \' \'8 \'82 \f1 \fcharset128 \ansicpg1200 \upr \ud \shptxt \shprslt \sn \deleted 0105000002000000 f \ `;
  const token = fc.constantFrom(...words.split(' '), '\\u-1', ' ', native.toString('hex'));
  return fc.assert(
    fc.asyncProperty(fc.array(token, { maxLength: 80, size: 'max' }), (tokens) =>
      expectBounded(rtf, join('{\\rtf1', tokens)),
    ),
  );
});

test("an XLSB's records give the same text wherever the chunks end, whatever the damage", () => {
  const whole = join(
    office.sheetRecord(6, zeros(8), office.sheetString('a'.repeat(99))),
    office.sheetRecord(637, '\0', office.sheetString('b')),
  );
  const read = async (chunks) => {
    const out = [];
    await readSheetRecords(chunks, { write: (text) => out.push(text), gap: (reason) => out.push(reason) });
    return out;
  };
  return fc.assert(
    fc.asyncProperty(damage, fc.nat(250), async (how, at) => {
      const bytes = damaged(whole, how);
      expect(await read([bytes.subarray(0, at), bytes.subarray(at)])).toEqual(await read([bytes]));
    }),
  );
});

/** A reader may give up on bad data. A TypeError is its own mistake. */
async function expectBounded(format, bytes: Buffer): Promise<void> {
  const { text, bytesOut, errors } = await readWith(format, bytes);
  expect(errors.filter(({ name }) => name !== 'Error' && name !== 'RangeError')).toEqual([]);
  expect(text.length + bytesOut).toBeLessThan(8 * bytes.length + 32_768);
}
