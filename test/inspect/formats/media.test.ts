import { canvas } from '../../support/content-samples';
import { startInspector } from '../../support/inspector';
import { MARKER_NAME, marker } from '../../support/signatures';

const inspector = startInspector();
afterAll(() => inspector.stop());

const bytes = (...pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece, 'latin1')));
const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');

const MP3_FRAMES = Buffer.concat(Array(10).fill(Buffer.concat([Buffer.from('fffb9000', 'hex')], 417)));

function mp3WithCover(picture) {
  const body = bytes('\0image/png\0\x03\0', picture);
  const frame = bytes('APIC', uint32(body.length), '\0\0', body);
  return bytes(
    'ID3\x03\0\0',
    [21, 14, 7, 0].map((shift) => (frame.length >> shift) & 127),
    frame,
    MP3_FRAMES,
  );
}

const MONO = Buffer.from('0000000000000001' + '0000000000000000' + '0001001000000000' + 'ac440000', 'hex');

function mp4(brand, ...handlers) {
  const box = (type, ...content) => bytes(uint32(8 + bytes(...content).length), type, ...content);
  const track = (handler, at) =>
    box(
      'trak',
      box('tkhd', Buffer.alloc(12), uint32(at + 1), Buffer.alloc(68)),
      box(
        'mdia',
        box('mdhd', Buffer.alloc(12), uint32(44_100), uint32(44_100), Buffer.alloc(4)),
        box('hdlr', Buffer.alloc(8), handler, Buffer.alloc(13)),
        box(
          'minf',
          box('stbl', box('stsd', uint32(0), uint32(1), box('mp4a', MONO)), box('stsz', Buffer.alloc(12))),
        ),
      ),
    );
  return bytes(box('ftyp', brand, '\0\0\0\0isom'), box('moov', ...handlers.map(track)));
}

function webm(...trackTypes) {
  const element = (id, ...content) =>
    bytes(Buffer.from(id, 'hex'), [0x80 + bytes(...content).length], ...content);
  const track = (type) =>
    element(
      'ae',
      element('83', [type]),
      element('86', type === 1 ? 'V_VP8' : 'A_OPUS'),
      element(type === 1 ? 'e0' : 'e1', element('9f', [1])),
    );
  return bytes(
    element('1a45dfa3', element('4282', 'webm')),
    element('18538067', element('1654ae6b', ...trackTypes.map(track))),
  );
}

const unread = ({ gaps }) => gaps.some(({ reason }) => reason === 'unsupported_format');

test.each([
  ['an MP3', MP3_FRAMES, 'audio/mpeg', false],
  ['a WebM of sound', webm(2), 'audio/webm', false],
  ['a WebM with a picture track', webm(1, 2), 'video/webm', true],
  ['an MP4 of sound', mp4('isom', 'soun'), 'audio/mp4', false],
  ['an MP4 with a picture track', mp4('isom', 'vide', 'soun'), 'video/mp4', true],
  ['an MP4 whose tracks cannot be found', mp4('isom'), 'video/mp4', true],
  ['a video that calls itself sound', mp4('M4A ', 'vide', 'soun'), 'video/mp4', true],
])('%s has its type, and a gap for what was not heard or seen', async (_name, file, mediaType, isUnseen) => {
  const report = await inspector.analyse(file);
  expect([report.mediaType, unread(report.text), unread(report.nsfw)]).toEqual([mediaType, true, isUnseen]);
});

test("a song's cover is a part, and is looked at", async () => {
  const cover = Buffer.concat([await canvas().png().toBuffer(), marker()]);
  const { virus, nsfw } = await inspector.inspect(mp3WithCover(cover));
  expect(virus.findings).toMatchObject([{ name: MARKER_NAME, path: ['(cover 1)', '(data after the end)'] }]);
  expect(nsfw).toMatchObject({ status: 'done', framesAnalysed: 1 });
});
