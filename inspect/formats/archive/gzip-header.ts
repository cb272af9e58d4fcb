import { ByteReader } from '../byte-reader';

const [HAS_CHECKSUM, HAS_EXTRA, HAS_NAME, HAS_COMMENT] = [2, 4, 8, 16];

/** RFC 1952, section 2.3. Undefined if the bytes hold no whole header. */
export function readGzipHeader(bytes: Buffer): { length: number; name?: string } | undefined {
  const flags = bytes[3] ?? 0xff;
  if (flags >= 0x20) return undefined;
  try {
    const reader = new ByteReader(bytes, 10);
    if (flags & HAS_EXTRA) reader.bytes(reader.uint16());
    const name = flags & HAS_NAME ? reader.zeroTerminated().toString('latin1') : undefined;
    if (flags & HAS_COMMENT) reader.zeroTerminated();
    return { length: reader.at + (flags & HAS_CHECKSUM), name };
  } catch {
    return undefined;
  }
}
