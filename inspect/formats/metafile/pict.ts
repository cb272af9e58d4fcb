import type { Format } from '../format';

/** After a size and a rectangle, version 2 or 1. A file starts with 512 unused bytes, which documents leave out. */
const START = /^.{20}(001102ff0c00|1101a0008201000a|110101000a)/;

/** The metafile of the old Mac OS. It is not read. */
export const pict: Format = {
  identify: ({ head }) =>
    [0, 512].some((at) => START.test(head.toString('hex', at, at + 18)))
      ? { type: 'pict', mediaType: 'image/x-pict', unsupported: ['nsfw', 'text'] }
      : undefined,
};
