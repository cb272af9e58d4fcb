import type { Format } from './format';
import { findTextTraits } from './text/traits';

/** RFC 1740: the attributes that macOS keeps beside a file. Under that file's name a program may read it as a text. */
export const appleDouble: Format = {
  identify: ({ head }) =>
    head.toString('hex', 0, 8) === '0005160700020000'
      ? { type: 'appledouble', mediaType: 'application/applefile' }
      : undefined,
  findTraits: (file, traits) =>
    findTextTraits({ ...file, head: Buffer.from(file.head.map((byte) => byte || 0x20)) }, traits),
};
