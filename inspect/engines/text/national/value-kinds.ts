// What a heading can say of the cells below it.

import { isCardCell, isPhoneCell } from '../pii-patterns';
import { isPasswordCell } from '../secrets/credentials';
import { CHECKED_NUMBERS, CHECKED_TYPES, type CheckedType, isValid } from './numbers';

export interface ValueKind {
  type: string;
  /** 'wrong' if the cell only has the shape of one. */
  read(cell: string): 'right' | 'wrong' | 'other';
  /** Nothing but the heading proves it, so it needs a column of its own, or the very next lines. */
  isWeak?: boolean;
}

/** What a spreadsheet puts between the thousands. */
const THOUSANDS = /^\d{1,3}(?:[,'’]\d{3})+$/;
const withoutThousands = (cell: string) => (THOUSANDS.test(cell) ? cell.replace(/\D/g, '') : cell);

const checked = (type: CheckedType): ValueKind => ({
  type,
  read(cell) {
    const [value, { paddedLength = 0 }] = [withoutThousands(cell), CHECKED_NUMBERS[type]];
    const number = value.length >= paddedLength - 2 ? value.padStart(paddedLength, '0') : value;
    if (!WHOLE[type].test(number)) return 'other';
    return isValid(type, number) ? 'right' : 'wrong';
  },
});
const WHOLE = Object.fromEntries(
  CHECKED_TYPES.map((type) => [type, new RegExp(`^(?:${CHECKED_NUMBERS[type].shape})$`, 'i')]),
) as Record<CheckedType, RegExp>;

const weak = (type: string, isOne: (cell: string) => boolean): ValueKind => ({
  type,
  isWeak: true,
  read: (cell) => (isOne(withoutThousands(cell)) ? 'right' : 'other'),
});

/** Each kind with the words for it. */
export const VALUE_KINDS: [kind: ValueKind, labels: string[]][] = [
  ...CHECKED_TYPES.map((type): [ValueKind, string[]] => [checked(type), CHECKED_NUMBERS[type].labels]),
  [
    weak('PHONE', isPhoneCell),
    [
      'phone',
      'telephone',
      'tel',
      'mobile',
      'cell phone',
      'fax',
      'telefon',
      'handy',
      'mobil',
      'téléphone',
      'portable',
      'teléfono',
      'telefone',
      'celular',
      'cellulare',
      'telefoon',
      'whatsapp',
      'msisdn',
    ],
  ],
  [
    weak('CREDIT_DEBIT_NUMBER', isCardCell),
    ['card', 'cc num', 'pan', 'kreditkarte', 'kartennummer', 'carte bancaire', 'tarjeta'],
  ],
  [
    weak('PASSPORT_NUMBER', (cell) => /^(?=(?:\D*\d){5})[A-Z\d]{7,9}$/.test(cell)),
    ['passport', 'reisepass', 'passeport', 'pasaporte', 'passaporto'],
  ],
  [weak('AWS_SECRET_KEY', (cell) => /^[A-Za-z\d/+]{40}$/.test(cell)), ['secret access key']],
  [
    weak('PASSWORD', isPasswordCell),
    ['password', 'passwd', 'passwort', 'kennwort', 'mot de passe', 'contraseña'],
  ],
];
