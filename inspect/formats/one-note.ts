// [MS-ONESTORE]. Its attachments and pictures lie in it whole, each behind the same header. Its text is not read.

import { isScriptName } from '../../core/report/name-traits';
import { Failure } from '../failure';
import { readWhole } from './byte-ranges';
import type { Format } from './format';

/** A section, and a table of contents. */
const FILE_GUIDS = /^(e4525c7b8cd8a74daeb15378d02996d3|a12fff43d9ef764c9ee210ea5722765f)/;
/** Notebooks that were downloaded from a server keep their files in pieces. */
const REVISION_STORE = '3fdd9a101b91f549a5d01791edc8aed8';
/** 2.6.13 FileDataStoreObject: this, a length, and twelve unused bytes. */
const DATA_OBJECT = Buffer.from('e716e3bd65261145a4c48d4d0b7a9eac', 'hex');
const HEADER_BYTES = 36;
/** The kind of each file is stored apart from it, as a counted string that is only an extension. */
const EXTENSION = /[^\0]\0\0\0(\.\0(?:\w\0){1,11})/g;

export const oneNote: Format = {
  identify: ({ head }) =>
    FILE_GUIDS.test(head.toString('hex', 0, 16))
      ? { type: 'one', mediaType: 'application/onenote', unsupported: ['nsfw', 'text'], embedsFiles: true }
      : undefined,

  async unpack(file, parts) {
    const bytes = await readWhole(file);
    for (let at = bytes.indexOf(DATA_OBJECT), count = 0; at >= 0; ) {
      const [start, length] = [at + HEADER_BYTES, bytes.readUInt32LE(at + DATA_OBJECT.length)];
      await parts.add(`attachment ${++count}`, bytes.subarray(start, start + length));
      at = bytes.indexOf(DATA_OBJECT, start);
    }
    for (const [, extension = ''] of bytes.toString('latin1').matchAll(EXTENSION))
      if (isScriptName(extension.replaceAll('\0', ''))) parts.trait('script');
    if (bytes.toString('hex', 48, 64) !== REVISION_STORE)
      throw new Failure('unsupported_archive', 'The notebook is packed in a way that is not read.');
  },
};
