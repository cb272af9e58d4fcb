// The words that a picture carries beside its pixels.

import { readWhole } from '../byte-ranges';
import type { PartFile, TextWriter } from '../format';
import { searchStrings } from '../strings';

const COMMENT = { jpeg: 0xfe, gif: '\x21\xfe' };
const START_OF_SCAN = 0xda;

/** The comments of a JPEG's header and of a GIF, which libvips does not hand out. */
function* commentsOf(bytes: Buffer): Iterable<Buffer> {
  for (
    let at = 2;
    bytes[0] === 0xff && bytes[at] === 0xff && at + 4 <= bytes.length && bytes[at + 1] !== START_OF_SCAN;
  ) {
    const end = at + 2 + bytes.readUInt16BE(at + 2);
    if (bytes[at + 1] === COMMENT.jpeg) yield bytes.subarray(at + 4, end);
    at = end;
  }
  if (bytes[0] !== 0x47) return;
  for (
    let at = bytes.indexOf(COMMENT.gif, 0, 'latin1');
    at >= 0;
    at = bytes.indexOf(COMMENT.gif, at + 1, 'latin1')
  )
    yield bytes.subarray(at + 3, at + 3 + (bytes[at + 2] ?? 0));
}

/** Has its Exif, XMP, IPTC and comments searched. A picture that does not open is a gap already. */
export async function searchCaptions(file: PartFile, text: TextWriter): Promise<void> {
  const bytes = await readWhole(file);
  const { default: sharp } = await import('sharp');
  const {
    exif,
    xmp,
    iptc,
    comments = [],
  } = (await sharp(bytes, { limitInputPixels: false })
    .metadata()
    .catch(() => undefined)) ?? {};
  for (const block of [exif, xmp, iptc, ...commentsOf(bytes)]) if (block) await searchStrings([block], text);
  for (const comment of comments) text.search(`${comment.text}\n`);
}

export const hasComment = (bytes: Buffer): boolean => !commentsOf(bytes)[Symbol.iterator]().next().done;
