// Mailboxes, databases and installers that hold files, and that nothing here opens.

import { Failure } from '../failure';
import { isPgpMessage } from './encrypted';
import type { Format } from './format';

/** What installers put after their own code: Inno Setup, PyInstaller, AutoIt, and InstallShield's two kinds. */
export const INSTALLER_MAGICS = [
  'Inno Setup Setup Data (',
  'MEI\x0c\x0b\x0a\x0b\x0e\0',
  'AU3!EA06',
  'InstallShield\0',
  'ISSetupStream\0',
];

/** yEnc and BinHex. */
export const UNREAD_ENCODING =
  /^(=ybegin (part|line)=\d|\(This file must be converted with BinHex.*\s+:[!-r]{40})/;

const MAGIC: [RegExp, type: string, mediaType: string][] = [
  [/^!BDN.{4}S[MO]/s, 'pst', 'application/vnd.ms-outlook'],
  [/^\xcf\xad\x12\xfe[\xc5-\xc7]\xfdto/, 'dbx', 'application/x-dbx'],
  [/^\x1a\0\0\x04\0\0/, 'nsf', 'application/vnd.lotus-notes'],
  [/^\0.\0\0(Standard (Jet|ACE) DB|MSISAM)/s, 'accdb', 'application/x-msaccess'],
  [/^.\0\0\0.{12}\{"files":/s, 'asar', 'application/x-asar'],
  [/^[CZ]WS[^ -~].{4}(x|.{4}\x5d)/s, 'swf', 'application/x-shockwave-flash'],
  [/^ISc\(.\0?.[^ -~]/s, 'installer', 'application/x-installer'],
  [
    /^.{3}EXFAT {3}\0|^EVF\t\r\n\xff\0|^XFSB\0\0|^WithoutFreeSpace[^ -~]|^WithouFreSpacExt[^ -~]|^QED\0\0/s,
    'disk',
    'application/x-disk',
  ],
  [
    /^(ALZ\x01|EGGA\0\x01|BZ3v1.{3}[^ -~]|LRZI\0|RZIP[^ -~]|KWAJ\x88\xf0|ArC\x01|pbz[xze4]\0|(AA01|YAA1).\0|bvx[12n-].{3}\0|ZOO .{16}\xdc\xa7\xc4\xfd)/s,
    'packed',
    'application/x-packed',
  ],
];

export const closedContainer: Format = {
  identify({ head }) {
    const start = head.toString('latin1', 0, 32);
    if (isPgpMessage(head)) return { type: 'pgp', mediaType: 'application/pgp' };
    if (head.includes(0) && INSTALLER_MAGICS.some((magic) => start.startsWith(magic)))
      return { type: 'installer', mediaType: 'application/x-installer' };
    if (UNREAD_ENCODING.test(head.toString('latin1', 0, 256)))
      return { type: 'packed', mediaType: 'application/x-packed' };
    const [, type, mediaType] = MAGIC.find(([magic]) => magic.test(start)) ?? [];
    return type && mediaType ? { type, mediaType } : undefined;
  },

  unpack: () =>
    Promise.reject(new Failure('unsupported_archive', 'The container is of a kind that is not opened.')),
};
