export interface ArchiveFormat {
  /** 7-Zip's name for it, where 7-Zip has one. */
  name: string;
  /** A `stream` holds one member, whose size is known only afterwards. No tool here reads a `closed` one. */
  layout: 'members' | 'stream' | 'closed';
  /** Its magic is weak, or 7-Zip reads only some of its kind, so an error is a gap and fails nothing. */
  isTentative?: boolean;
}

type Magic = RegExp | ((head: Buffer) => boolean);

const hex = (text: string): string => Buffer.from(text, 'latin1').toString('hex');

/** A pattern over the first bytes, written in hex. */
const starts = (...patterns: string[]): RegExp => new RegExp(`^(${patterns.join('|')})`);

/** Every tar header holds the sum of its own bytes. */
export function hasTarChecksum(header: Buffer): boolean {
  const stated = /^ *([0-7]{3,7})[\0 ]/.exec(header.toString('latin1', 148, 156))?.[1];
  const sum = () =>
    header.subarray(0, 512).reduce((total, byte, at) => total + (at >= 148 && at < 156 ? 32 : byte), 0);
  return stated !== undefined && sum() === Number.parseInt(stated, 8);
}

/** The oldest tar has no magic. */
const isTar = (head: Buffer): boolean =>
  head.length >= 512 &&
  (/^ustar(\0| {2}\0)/.test(head.toString('latin1', 257, 265)) ||
    (hasTarChecksum(head) && head.subarray(0, 100).includes(0)));

/** A fixed one is a bare disk, which is opened as such, and this footer. */
export const DYNAMIC_VHD = `${hex('conectix')}0000.{100}0000000[34]`;

/** A jump, the size of a sector and of a cluster, some reserved sectors, one or two tables, and the kind of medium. */
const isFat = (head: Buffer): boolean =>
  head.length > 4096 &&
  /^e[9b].{20}00(0[248]|10)(0[1248]|[1248]0)(?!0000).{4}0[12].{8}f[089a-f]/.test(head.toString('hex', 0, 22));

/** No magic either: plausible coder settings, a usual dictionary size, a size or "unknown", and a zero. */
const LZMA = starts(
  `([0-9a-d].|e0)00(([1-468c]0)0000|00(0[1-468c]|[1-468c]0|18)00|0000(0[1-468c]|[1-46]0|18))(f{16}|(?!0{8}).{8}0{8})00`,
);

const isLzma = (head: Buffer): boolean =>
  // Only the default settings are trusted with a stated size: that header is common in other binary data.
  LZMA.test(head.toString('hex', 0, 14)) && (head[0] === 0x5d || head.readBigInt64LE(5) === -1n);

/** What follows a real header is noise. Other binary data has zeros there. */
const isOtherLzma = (head: Buffer): boolean =>
  /^5[a-f]/.test(head.toString('hex', 0, 1)) &&
  LZMA.test(head.toString('hex', 0, 14)) &&
  new Set(head.subarray(14, 30)).size >= 14;

// Each pattern is long enough that ordinary text or data does not start with it: a false match fails the file.
const FORMATS: [name: string, layout: ArchiveFormat['layout'], magic: Magic, isTentative?: 'tentative'][] = [
  ['zip', 'members', starts('(504b0708|504b3030)?504b0304', '504b0506', '504b0606')],
  ['7z', 'members', starts('377abcaf271c')],
  ['rar', 'members', starts('526172211a0700')],
  ['rar5', 'members', starts('526172211a070100')],
  ['gzip', 'stream', starts('1f8b08[01]')],
  ['bzip2', 'stream', starts('425a683[1-9](314159265359|177245385090)')],
  ['xz', 'stream', starts('fd377a585a00')],
  ['zstd', 'stream', starts('28b52ffd', '5.2a4d18')],
  ['z', 'stream', starts('1f9d(8[9a-f]|90)')],
  ['mslz', 'stream', starts('535a444488f0273341')],
  ['lzma', 'stream', isLzma],
  ['lzma', 'stream', isOtherLzma, 'tentative'],
  ['ppmd', 'stream', starts('8fafac84.{10}[78].'), 'tentative'],
  ['ar', 'members', starts(hex('!<arch>\n'))],
  ['cab', 'members', starts('4d53434600000000')],
  ['wim', 'members', starts('4d5357494d000000')],
  ['xar', 'members', starts('7861722100(1c|40)')],
  ['rpm', 'stream', starts('edabeedb0[34]')],
  ['cpio', 'members', starts('30373037303[12](3.|[46][1-6]){104}', '303730373037(3[0-7]){70}')],
  ['cpio', 'members', starts('c771.{10}[48a][1-9a-f].{10}00.{14}00', '71c7.{8}[48a][1-9a-f].{10}00.{14}00')],
  ['lzh', 'members', starts('.{4}2d6c68(3[0-7]|64)2d.{26}0[0-3]')],
  ['arj', 'members', starts('60ea..0[0-9a](1e|22).{10}02')],
  ['squashfs', 'members', starts('68737173.{48}0[1-4]00')],
  ['lz4', 'closed', starts('04224d18', '02214c18')],
  ['lzip', 'closed', starts('4c5a49500[01]')],
  ['lzop', 'closed', starts('894c5a4f000d0a1a0a')],
  ['snappy', 'closed', starts('ff060000734e61507059')],
  ['zpaq', 'closed', starts('376b5374a03183d3')],
  ['ace', 'closed', starts(`.{8}00.{4}${hex('**ACE**')}`)],
  ['stuffit', 'closed', starts(`${hex('SIT!')}.{12}${hex('rLau')}`, hex('StuffIt (c)1997-'))],
  ['zisofs', 'closed', starts('37e45396c9dbd607')],
  ['qcow', 'members', starts('514649fb000000')],
  ['vmdk', 'members', starts('4b444d560[1-3]000000')],
  ['vhd', 'members', starts(DYNAMIC_VHD)],
  ['vhdx', 'members', (head) => head.toString('latin1', 0, 8) === 'vhdxfile' && head.includes(0)],
  ['vdi', 'members', starts('.{128}7f10dabe0.000100'), 'tentative'],
  ['sparse', 'members', starts('3aff26ed0100'), 'tentative'],
  ['fat', 'members', isFat, 'tentative'],
  ['ntfs', 'members', starts(`.{6}${hex('NTFS    ')}00`), 'tentative'],
  ['apfs', 'members', starts(`.{64}${hex('NXSB')}00`), 'tentative'],
  ['cramfs', 'members', starts(`453dcd28.{24}${hex('Compressed ROMFS')}`), 'tentative'],
  ['chm', 'members', starts(`${hex('ITSF')}0300000060000000`), 'tentative'],
  ['hxs', 'members', starts(`${hex('ITOLITLS')}01000000`), 'tentative'],
  ['nsis', 'members', starts(`0.000000efbeadde${hex('NullsoftInst')}`), 'tentative'],
  // It starts with free-form bytes, so it comes last.
  ['tar', 'members', isTar],
];

/** Looks only at how a file starts, because archive magic also occurs inside ordinary programs. */
export function recogniseArchive(head: Buffer): ArchiveFormat | undefined {
  const start = head.toString('hex', 0, 128);
  const found = FORMATS.find(([, , magic]) => (magic instanceof RegExp ? magic.test(start) : magic(head)));
  return found && { name: found[0], layout: found[1], isTentative: found[3] !== undefined };
}
