// Disk images of one file each.
import { join, u16, u32, zeros } from './binary-office';

const SECTOR = 512;
const padded = (content, unit) => join(content, zeros((unit - (Buffer.from(content).length % unit)) % unit));
const bigEndian = (value) => u32(value).reverse();
const bothOrders = (value) => join(u32(value), bigEndian(value));

/** FAT12. The name has eight and three characters, and the file fits one cluster of 4 KB. */
export function fat(name: string, content: Buffer): Buffer {
  const boot = join(
    '\xeb\x3c\x90MSDOS5.0',
    u16(SECTOR),
    '\x08',
    u16(1),
    '\x02',
    u16(16, 164),
    '\xf8',
    u16(1, 32, 2),
    zeros(8),
  );
  const table = padded(join('\xf8\xff\xff\xff\x0f'), SECTOR);
  const entry = join(name, '\x20', zeros(14), u16(2), u32(content.length));
  return Buffer.concat(
    [join(Buffer.concat([boot], 510), '\x55\xaa', table, table, padded(entry, SECTOR), content)],
    164 * SECTOR,
  );
}

export const partitioned = (volume: Buffer): Buffer =>
  join(
    zeros(446),
    '\0\0\x02\0\x01\xfe\xff\xff',
    u32(1, volume.length / SECTOR),
    zeros(48),
    '\x55\xaa',
    volume,
  );

/** ISO 9660, whose first 32 KB are unused and hold `start`. */
export function iso(name: string, content: Buffer, start = zeros(0)): Buffer {
  const BLOCK = 2048;
  const record = (id, block, length, flags) =>
    padded(
      join(
        Buffer.from([33 + id.length + ((id.length + 1) % 2), 0]),
        bothOrders(block),
        bothOrders(length),
        zeros(7),
        flags,
        '\0\0\x01\0\0\x01',
        Buffer.from([id.length]),
        id,
      ),
      2,
    );
  const root = (id) => record(id, 18, BLOCK, '\x02');
  const blocks = 19 + Math.ceil(content.length / BLOCK);
  const primary = join(
    '\x01CD001\x01\0',
    ' '.repeat(64),
    zeros(8),
    bothOrders(blocks),
    zeros(32),
    '\x01\0\0\x01'.repeat(2),
    '\0\x08\x08\0',
    zeros(24),
    root('\0'),
  );
  const directory = join(root('\0'), root('\x01'), record(name, 19, content.length, '\0'));
  return join(
    Buffer.concat([start], 16 * BLOCK),
    ...[primary, join('\xffCD001\x01'), directory, content].map((each) => padded(each, BLOCK)),
  );
}
