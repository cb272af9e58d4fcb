import * as CFB from 'cfb';
import { EICAR_SIGNATURE_NAME as EICAR } from '../../../core/definitions/eicar';
import { compound as anyCompound } from '../../../inspect/formats/compound';
import { zip, zip64 } from '../../support/archives';
import {
  compound,
  doc,
  docStreams,
  inStorage,
  join,
  nativeStream,
  packaged,
  ppt,
  pptObject,
  slideText,
  u16,
  u32,
  workbook,
  xls,
  zeros,
} from '../../support/binary-office';
import { docx, paragraph, pdf } from '../../support/content-samples';
import { eicar } from '../../support/eicar';
import { readWith } from '../../support/format-reader';
import { startInspector } from '../../support/inspector';
import { compoundFile } from '../../support/locked-documents';
import { msg } from '../../support/outlook-samples';
import { randomBytes } from '../../support/random-bytes';

const inspector = startInspector();
afterAll(inspector.stop);

const CARD = 'Card 4111 1111 1111 1111';
const wrapped = nativeStream(packaged('résumé 履歴.com', eicar()));
const gapsOf = ({ virus, nsfw, text }) =>
  [virus, nsfw, text].map(({ gaps }) => gaps.map(({ reason }) => reason).join());

/** Moves the sectors of the first stream of `compoundFile` into the opposite order. */
function reversed(file: Buffer): Buffer {
  const sectors = Array.from({ length: 8 }, (_, index) =>
    file.subarray(1536 + 512 * index, 2048 + 512 * index),
  );
  const copy = join(file.subarray(0, 1536), sectors.toReversed());
  u32(-2, 2, 3, 4, 5, 6, 7, 8).copy(copy, 512 + 8);
  return copy.fill(u32(9), 1024 + 128 + 116, 1024 + 128 + 120);
}

test.each([
  ['doc', 'application/msword', doc('Hello')],
  ['doc', 'application/msword', compound({ WORDDOCUMENT: docStreams(['a']).WordDocument })],
  ['xls', 'application/vnd.ms-excel', compound({ WORKBOOK: workbook() })],
  ['xls', 'application/vnd.ms-excel', compound({ Book: workbook() })],
  ['ppt', 'application/vnd.ms-powerpoint', ppt(slideText('Hello'))],
  ['msg', 'application/vnd.ms-outlook', msg({ '0037001F': 'Hello' })],
  ['msi', 'application/x-msi', compound({ 䡀: 'table' }, '84100c0000000000c000000000000046')],
  ['cfb', 'application/x-cfb', compound({ VisioDocument: 'drawing' })],
])('a %s is told by its streams, which are no parts', async (type, mediaType, file) => {
  expect(await inspector.inspect(file)).toMatchObject({
    type,
    mediaType,
    partsTotal: 0,
    virus: { status: 'done', signatures: [] },
  });
});

test.each([
  ['a DOC', doc('Hello', inStorage('ObjectPool/_1', wrapped)), ''],
  ['an XLS', xls([], inStorage('MBD0000000A', wrapped)), ''],
  ['a PPT', ppt(pptObject(compound(wrapped))), 'oleObject1.bin › '],
  [
    'a DOCX',
    docx(paragraph('Hello'), { 'word/embeddings/oleObject1.bin': compound(wrapped) }),
    'word/embeddings/oleObject1.bin › ',
  ],
  [
    'an XLS in a DOC',
    doc('Hello', inStorage('ObjectPool/_1', { Workbook: workbook(), ...inStorage('MBD0000000A', wrapped) })),
    'ObjectPool/_1 › ',
  ],
])('a file dropped into %s is a part under its own name, and leaves no gap', async (_name, file, path) => {
  expect(await inspector.findings(file)).toEqual([`${EICAR} in ${path}résumé 履歴.com`]);
  expect(gapsOf(await inspector.inspect(file))).toEqual(['', '', '']);
});

test.each([
  ['Package', { Package: docx(paragraph(CARD)) }, '/Package'],
  ['CONTENTS', { '\x01Ole': zeros(20), CONTENTS: pdf(CARD) }, '/CONTENTS'],
  ['native data that is no package', nativeStream(Buffer.from(CARD)), '/Ole10Native'],
  ['a nested storage', docStreams([CARD]), ''],
])('the text of an object in %s is read', async (_name, streams, stream) => {
  expect(await inspector.findings(doc('Hello', inStorage('ObjectPool/_1', streams)))).toEqual([
    `CREDIT_DEBIT_NUMBER in ObjectPool/_1${stream}`,
  ]);
});

test('a nested storage is saved as a file that another reader opens, with every stream whole', async () => {
  const streams = {
    WordDocument: randomBytes(5_000_001),
    Small: randomBytes(65),
    'Inner/Edge': randomBytes(4096),
    'Inner/Below': randomBytes(4095),
  };
  const { parts } = await readWith(anyCompound, compound(inStorage('Object', streams)));
  const saved = CFB.read(parts.Object, { type: 'buffer' });
  for (const [name, content] of Object.entries(streams))
    expect(content.equals(Buffer.from(CFB.find(saved, `/${name}`).content))).toBe(true);
});

test('a stream is whole in a file whose allocation table outgrows the header', async () => {
  const content = randomBytes(8_000_000);
  expect((await readWith(anyCompound, compound({ Package: content }))).parts.Package.equals(content)).toBe(
    true,
  );
});

test.each([
  ['macros', { 'VBA/dir': 'x', PROJECT: 'ID="{0}"', 'Form/contents': 'x' }, ''],
  ['a formula', { '\x01Ole': zeros(20), 'Equation Native': zeros(40) }, ''],
  ['a Visio drawing', { VisioDocument: 'drawing' }, 'unsupported_format'],
  ['a Works document', { CONTENTS: 'CHNKWKS \0\0' }, 'unsupported_format'],
])('content gaps of a compound file that holds %s', async (_name, streams, gap) => {
  const file = docx(paragraph('Hello'), { 'word/object.bin': compound(streams) });
  expect(gapsOf(await inspector.inspect(file))).toEqual(['', gap, gap]);
});

describe('an archive is opened', () => {
  const archive = zip64({ a: eicar() });
  const entryOf = (index: number) => 1024 + 128 * index;

  test.each([
    ['in the middle of any stream', doc('Hello', { Other: join('text', zeros(700), archive, zeros(9)) })],
    [
      'in a stream whose sectors are out of order',
      reversed(compoundFile({ Other: join(zeros(400), archive) })),
    ],
    [
      'in a stream that no storage lists',
      compoundFile({ A: zeros(1), B: archive }).fill(0xff, entryOf(1) + 72, entryOf(1) + 76),
    ],
    [
      'in sectors that belong to nothing',
      compoundFile({ A: archive, B: zeros(1) }).fill(0, entryOf(1) + 120, entryOf(1) + 124),
    ],
    ['in a file without a directory', compoundFile({ A: archive }).fill(0, 1024, 1536)],
    ['after the end', join(doc('Hello'), archive)],
  ])('%s', async (_name, file) => {
    expect(await inspector.outcome(file)).toBe(EICAR);
  });
});

test('data after the end is a part', async () => {
  expect(await inspector.findings(join(doc('Hello'), eicar()))).toEqual([`${EICAR} in (data after the end)`]);
});

describe('the zips in which Office keeps a theme', () => {
  const theme = (others = {}) =>
    zip({
      'theme/theme1.xml': '<?xml version="1.0"?><a:theme/>',
      '[Content_Types].xml': '<?xml version="1.0"?><Types/>',
      ...others,
    });
  const withTheme = (others) => compound(docStreams(['Hello'], { drawings: theme(others) }));

  test('are structure', async () => {
    expect(await inspector.inspect(withTheme({}))).toMatchObject({
      partsTotal: 0,
      virus: { status: 'done', gaps: [] },
    });
  });

  test('hide nothing', async () => {
    expect(await inspector.findings(withTheme({ 'a.com': eicar() }))).toEqual([`${EICAR} in a.com`]);
  });
});

test.each([
  ['is cut short', compoundFile({ WordDocument: u16(0xa5ec, 0xc1) }).subarray(0, 3000)],
  ['has a chain that loops', compoundFile({ Workbook: workbook() }).fill(u32(2), 512 + 12, 512 + 16)],
  ['is both a DOC and a PPT', doc('Hello', { 'PowerPoint Document': pptObject(eicar()) })],
  ['has only a header', compoundFile({}).subarray(0, 100)],
  ['has a record that runs past its stream', ppt(slideText('Hello').subarray(0, -1))],
])('a file that %s has gaps, and does not fail', async (_name, file) => {
  const { virus, text } = await inspector.inspect(file);
  expect(virus).toMatchObject({ status: 'done', gaps: [{ reason: 'unreadable', path: [] }] });
  expect(text.status).not.toBe('failed');
  expect(text.gaps).toContainEqual({ reason: 'unreadable', path: [] });
});

test('streams that share their sectors do not multiply them', async () => {
  const file = compoundFile({ A: zeros(1), B: zeros(1), C: zeros(1) });
  for (const entry of [2, 3]) u32(2).copy(file, 1024 + 128 * entry + 116);
  expect(await readWith(anyCompound, file)).toMatchObject({ bytesOut: 4096, gaps: ['unreadable'] });
});

test('an object that does not inflate hides no later one', async () => {
  const broken = pptObject(randomBytes(99)).fill(0xff, 14);
  expect(await inspector.findings(ppt([broken, pptObject(compound(wrapped))]))).toEqual([
    `${EICAR} in oleObject2.bin › résumé 履歴.com`,
  ]);
});

test('a locked document inside another is named', async () => {
  const locked = { WordDocument: join(u16(0xa5ec, 0xc1, 0, 0, 0, 0x100, 0xbf), zeros(99)) };
  expect(await inspector.scan(doc('Hello', inStorage('ObjectPool/_1', locked)))).toMatchObject({
    status: 'failed',
    gaps: [{ reason: 'encrypted', path: ['ObjectPool/_1'] }],
  });
});

test.each(['ENCRYPTEDPACKAGE', '\tDRMContent', 'Inner/encryptedpackage'])(
  'a stream named %j is a lock',
  async (name) => {
    expect(await inspector.outcome(compound({ [name]: randomBytes(99) }))).toBe('encrypted');
  },
);
