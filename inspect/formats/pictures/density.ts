// A copy states the pixels per inch that its original states, since tiles and print are sized by them.
// sharp would keep them only together with all of the EXIF.
import { pngChunk, pngChunks } from './apng';

const PNG_HEADER_BYTES = 33;
const PNG_DENSITY_BYTES = 9;

/** Also takes out what libvips states for a picture that had none. */
export function withPngDensity(copy: Buffer, original: Buffer): Buffer {
  const [stated, written] = [original, copy].map(
    (png) => [...pngChunks(png)].find(([type]) => type === 'pHYs')?.[1],
  );
  const start = written ? written.byteOffset - copy.byteOffset - 8 : PNG_HEADER_BYTES;
  return Buffer.concat([
    copy.subarray(0, start),
    ...(stated?.length === PNG_DENSITY_BYTES ? [pngChunk('pHYs', stated)] : []),
    copy.subarray(written ? start + PNG_DENSITY_BYTES + 12 : start),
  ]);
}

export function withJpegDensity(copy: Buffer, original: Buffer): Buffer {
  if (original.toString('latin1', 6, 11) !== 'JFIF\0') return copy;
  const [header, noThumbnail] = [
    Buffer.from('\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01', 'latin1'),
    Buffer.alloc(2),
  ];
  return Buffer.concat([header, original.subarray(13, 18), noThumbnail, copy.subarray(2)]);
}
