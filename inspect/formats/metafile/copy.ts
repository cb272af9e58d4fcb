// Nothing here can draw a metafile, so the copy of one in a document keeps the records that draw, and no others.
import { Failure } from '../../failure';
import type { CopyContext } from '../format';

const EMF = { end: 14, comment: 70, lastType: 122 };
/** Escapes for a printer's driver, OpenGL, and colour profiles by file name. */
const EMF_NOT_DRAWING = [EMF.comment, 99, 102, 103, 105, 106, 110, 112, 113, 122];
const WMF = { end: 0, escape: 0x626, headerBytes: 18 };

function refuseAlone({ isPart }: CopyContext): void {
  if (!isPart) throw new Failure('unsupported_format', 'A metafile is copied only within a document.');
}

function* recordsOf(bytes: Buffer, start: number, sizeAt: (at: number) => number): Iterable<Buffer> {
  for (let at = start; at + 6 <= bytes.length; at += sizeAt(at)) {
    if (sizeAt(at) < 6 || at + sizeAt(at) > bytes.length) throw new Error('A record breaks off.');
    yield bytes.subarray(at, at + sizeAt(at));
  }
}

export function copyEmf(bytes: Buffer, context: CopyContext): Buffer {
  refuseAlone(context);
  const kept: Buffer[] = [];
  for (const record of recordsOf(bytes, 0, (at) => bytes.readUInt32LE(at + 4))) {
    const type = record.readUInt32LE();
    const isPlus = type === EMF.comment && record.toString('latin1', 12, 16) === 'EMF+';
    if (isPlus || (type <= EMF.lastType && !EMF_NOT_DRAWING.includes(type))) kept.push(record);
    if (type === EMF.end) break;
  }
  const copy = Buffer.concat(kept);
  copy.writeUInt32LE(copy.length, 48);
  copy.writeUInt32LE(kept.length, 52);
  return copy;
}

export function copyWmf(bytes: Buffer, headerAt: number, context: CopyContext): Buffer {
  refuseAlone(context);
  const kept = [bytes.subarray(0, headerAt + WMF.headerBytes)];
  for (const record of recordsOf(bytes, headerAt + WMF.headerBytes, (at) => 2 * bytes.readUInt32LE(at))) {
    if (record.readUInt16LE(4) !== WMF.escape) kept.push(record);
    if (record.readUInt16LE(4) === WMF.end) break;
  }
  const copy = Buffer.concat(kept);
  copy.writeUInt32LE((copy.length - headerAt) / 2, headerAt + 6);
  return copy;
}
