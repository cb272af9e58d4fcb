import { deflateSync } from 'node:zlib';
import { type PDFDict, PDFRawStream } from '@cantoo/pdf-lib';
import sharp from 'sharp';
import type { CopyContext } from '../../format';
import { findJpegEnd } from '../../pictures/picture-ends';
import { refuseHuge } from '../../pictures/size-limit';
import { key, listIn, unwrappedStart } from '../objects';

const [ADOBE, COMMENT, START_OF_SCAN] = [0xee, 0xfe, 0xda];
const ADOBE_BYTES = 16;

/** Without its metadata, but for Adobe's note of how the colours are stored. */
function withoutSegments(jpeg: Buffer): Buffer {
  const kept = [jpeg.subarray(0, 2)];
  let at = 2;
  while (jpeg[at] === 0xff && jpeg[at + 1] !== START_OF_SCAN) {
    const [marker, length] = [jpeg[at + 1] as number, 2 + jpeg.readUInt16BE(at + 2)];
    const isMetadata = marker === COMMENT || (marker & 0xf0) === 0xe0;
    if (!isMetadata || (marker === ADOBE && length === ADOBE_BYTES))
      kept.push(jpeg.subarray(at, at + length));
    at += length;
  }
  return Buffer.concat([...kept, jpeg.subarray(at, findJpegEnd(jpeg))]);
}

/** The PDF says what the samples mean and which way is up, so they are encoded again just as they are. */
async function copyJpeg(jpeg: Buffer, hasOwnTransform: boolean, context: CopyContext): Promise<Buffer> {
  const image = sharp(jpeg, { ignoreIcc: true, failOn: 'none', limitInputPixels: false });
  const source = await image.metadata();
  refuseHuge(source);
  if (source.exif || source.xmp || source.iptc) context.noteRemoved('metadata');
  // Programs disagree on whether four channels are stored inverted, so those are left as they are.
  if (source.channels === 4 || hasOwnTransform) return withoutSegments(jpeg);
  if (source.channels === 1) image.toColourspace('b-w');
  const chromaSubsampling = source.chromaSubsampling === '4:4:4' ? '4:4:4' : '4:2:0';
  return image.jpeg({ quality: 90, optimiseCoding: false, chromaSubsampling }).toBuffer();
}

/** `dictionary` is the copy of the stream's own. */
export async function copyStream(
  stream: PDFRawStream,
  dictionary: PDFDict,
  context: CopyContext,
): Promise<PDFRawStream> {
  // In a stream it would name another file.
  dictionary.delete(key('F'));
  const filters = listIn(stream, 'Filter').filter(Boolean);
  if (filters.length === 0) {
    dictionary.set(key('Filter'), key('FlateDecode'));
    dictionary.delete(key('DecodeParms'));
    return PDFRawStream.of(dictionary, deflateSync(stream.contents));
  }
  if (filters.at(-1) !== key('DCTDecode') && filters.at(-1) !== key('DCT'))
    return PDFRawStream.of(dictionary, stream.contents);
  const hasOwnTransform = filters.length === 1 && /ColorTransform 0/.test(`${listIn(stream, 'DecodeParms')}`);
  dictionary.set(key('Filter'), key('DCTDecode'));
  if (!hasOwnTransform) dictionary.delete(key('DecodeParms'));
  const jpeg = Buffer.from(unwrappedStart(stream));
  return PDFRawStream.of(dictionary, await copyJpeg(jpeg, hasOwnTransform, context));
}
