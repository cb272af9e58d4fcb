import { countrySpecs } from 'ibantools';

const isDigit = (unit: number) => unit >= 0x30 && unit <= 0x39;

/** Stops at the first letter, where an extension begins. */
export function countPhoneDigits(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (isDigit(unit)) count++;
    else if (unit >= 0x41 && unit <= 0x7a) break;
  }
  return count;
}

/** The check digit of a card number, with or without gaps. */
export function passesLuhn(number: string): boolean {
  let sum = 0;
  for (let at = number.length - 1, place = 0; at >= 0; at--) {
    const unit = number.charCodeAt(at);
    if (!isDigit(unit)) continue;
    const value = (unit - 48) * (1 + (place++ % 2));
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}

/** Visa, Mastercard, American Express, Diners Club, JCB, Discover, UnionPay and Mir, at their usual lengths. */
export const COMMON_CARD =
  /^(?:4\d{15}|5[1-5]\d{14}|2(?:20[0-4]|22[1-9]|2[3-9]\d|[3-6]\d\d|7[01]\d|720)\d{12}|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}|35\d{14}|6(?:011|2\d\d|4[4-9]\d|5\d\d)\d{12})$/;

/** Maestro and retired ranges, and rare lengths. Bar codes and ids look the same, so these need a word beside them. */
export const RARE_CARD = /^(?:4\d{12}|(?:4\d|35|6\d)\d{17}|(?:5[06-8]|6\d)\d{10,17}|(?:1800|2131)\d{11})$/;

const [MONTH, DAY, TIME] = [
  '(?:0[1-9]|1[0-2])',
  '(?:0[1-9]|[12]\\d|3[01])',
  '(?:[01]\\d|2[0-3])[0-5]\\d[0-5]\\d',
];

/** 261225163938… and 30122026163938 fall in the ranges of Mastercard and Diners Club. */
export const COMPACT_TIMESTAMP = new RegExp(`^(?:2\\d${MONTH}${DAY}|${DAY}${MONTH}(?:19|20)\\d\\d)${TIME}`);

/** How much of `candidate` is an IBAN: its country's length and ISO 7064 check digits. 0 if none is. */
export function ibanLength(candidate: string): number {
  const length = countrySpecs[candidate.slice(0, 2).toUpperCase()]?.chars;
  if (!length) return 0;
  let remainder = 0;
  const feed = (unit: number) => {
    remainder = (unit <= 0x39 ? remainder * 10 + unit - 48 : remainder * 100 + (unit | 0x20) - 87) % 97;
  };
  let end = 4;
  for (let taken = 4; taken < length; end++) {
    if (end === candidate.length) return 0;
    const unit = candidate.charCodeAt(end);
    if (unit === 0x20 || unit === 0x2d) continue;
    feed(unit);
    taken++;
  }
  for (let at = 0; at < 4; at++) feed(candidate.charCodeAt(at));
  return remainder === 1 && !/\w/.test(candidate.charAt(end)) ? end : 0;
}
