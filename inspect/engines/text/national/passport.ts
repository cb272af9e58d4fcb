// The two machine-readable lines of a passport: ICAO Doc 9303, part 4.
import { type Detector, r, re } from '../detector';

const LINE_LENGTH = 44;
/** The document's number, the nationality, the birth date, the sex and the expiry date, with their check digits. */
const FIELDS = r`[A-Z\d<]{9}\d[A-Z<]{3}\d{7}[MFX<]\d{7}`;
const NAME_LINE = r`P[A-Z<][A-Z][A-Z<]{20,50}\s{0,16}`;

/** Its last character is the check digit. */
function isChecked(field: string): boolean {
  const values = [...field].map((character) => Number.parseInt(character, 36) || 0);
  const check = values.pop();
  return values.reduce((sum, value, at) => sum + value * ([7, 3, 1][at % 3] as number), 0) % 10 === check;
}

const SECOND_LINE = new RegExp(`${FIELDS}.{0,16}$`);

function accept(found: string): number {
  const line = SECOND_LINE.exec(found)?.[0] ?? '';
  const fields = [line.slice(0, 10), line.slice(13, 20), line.slice(21, 28)];
  // OCR often loses count of the fillers, and then the last check digit cannot be placed.
  if (line.length === LINE_LENGTH) fields.push(fields.join('') + line.slice(28));
  return fields.every(isChecked) ? found.length : 0;
}

/** The entity takes in the line with the holder's name, so that redaction leaves neither. */
export const PASSPORT: Detector = {
  type: 'PASSPORT_NUMBER',
  score: 0.99,
  pattern: re('', r`[MFX<]\d{7}(?<=${FIELDS})[A-Z\d<]{0,16}(?<=((?:${NAME_LINE})?${FIELDS}[A-Z\d<]{0,16}))`),
  accept,
};
