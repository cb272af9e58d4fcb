// CSV cells that a spreadsheet would run. A CSV parser takes many times as long, and this runs on every text.
import { MB } from '../../../core/contract/limits';
import { callsDde } from '../links';
import { mayInclude, quickText, type TextFile } from './quick-text';

const DELIMITERS = [',', ';', '\t'];
/** Past its first cell, a text without this has no formula: a sign that starts a cell, unless that is a bare number. */
export const FORMULA_MARK =
  /[\s,;"][=@]|[\s"][+-](?<![\t\r\n][+-])|[,;\t\r\n][+-](?![\d.]{1,30}([,;\t\r\n]|$))/;
/** Excel's own limit. */
const LONGEST_FORMULA = 8192;
const SAMPLED_LINES = 20;

/** `=1+1`, but neither an arrow nor a line of equals signs. */
const PLAIN_FORMULA = /^=[\s+@(-]*([\w"'${[]|#[A-Z]|\.\d|[^\0-\x7f])/;
/** `-2+3` and `+A1`. A phone number has dashes and slashes, and a number an exponent. */
const ARITHMETIC =
  /^[+-][\s(+-]*([\d.]+\s*[+*^&]\s*[\w(]|\$?[A-Z]{1,3}\$?\d+\s*([+*^&]|[-/]\s*\$?[A-Z]{1,3}\$?\d)|\$?[A-Z]{1,2}\$?\d+$)/;
const PHONE_WITH_EXTENSION = /^\+[\d ()./-]{7,30}((ext|x)\.? ?\(?\d+\)?|[*#]\d+)$/i;
const REFERENCE_IN_SUM =
  /^[+-][\d\s.()*/+-]{0,80}[*/+-]\$?[A-Z]{1,2}\$?\d+$|^[+-]\$?[A-Z]{1,2}\$?\d+:\$?[A-Z]/;
const CALL = /[a-zA-Z]\w{0,40}\(|(?<=^[+@-])[A-Z]{2,40} \(\$?[A-Z]{1,3}\$?\d/;
const REACHES_OUT = /(HYPERLINK|WEBSERVICE|IMAGE|IMPORT[A-Z]{3,5})\s*\(/i;
/** As in `@jo thanks for the file(s)`. */
const PROSE = /[a-z]\s+[a-z]/i;

/** A first line can name another. */
const delimitersOf = (start: string): string[] => [
  ...DELIMITERS,
  ...(/^"?sep=(.)/i.exec(start)?.slice(1) ?? []),
];

function isFormula(raw: string): boolean {
  const quoted = /^"([^"]*(?:""[^"]*)*)"?(.*)/s.exec(raw.slice(0, 2 * LONGEST_FORMULA));
  const cell = (quoted ? `${quoted[1]?.replaceAll('""', '"')}${quoted[2]}` : raw)
    .trimStart()
    .slice(0, LONGEST_FORMULA);
  if (!/^[=+@-]/.test(cell) || PHONE_WITH_EXTENSION.test(cell)) return false;
  if ([PLAIN_FORMULA, ARITHMETIC, REFERENCE_IN_SUM].some((pattern) => pattern.test(cell))) return true;
  if (!/[(|]/.test(cell)) return false;
  const call = CALL.exec(cell);
  return (
    callsDde(cell) || REACHES_OUT.test(cell) || (call !== null && !PROSE.test(cell.slice(0, call.index + 1)))
  );
}

export async function hasFormulaBetween(
  delimiter: string,
  chunks: AsyncIterable<string> | Iterable<string>,
): Promise<boolean> {
  const ends = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}\r\n`;
  // Only the cells that start with a quote or a sign.
  const cells = new RegExp(`[${ends}] *((?:"[^"]*(?:""[^"]*)*"?|[=+@-])[^${ends}]*)`, 'g');
  const openCell = new RegExp(`[${ends}] *$`);
  let held = '\n';
  for await (const chunk of chunks) {
    const text = held + chunk;
    held = openCell.exec(text.slice(-LONGEST_FORMULA))?.[0] ?? '';
    for (const { 0: whole, 1: cell = '', index } of text.matchAll(cells)) {
      // A quote that never closes must not hide the rest of the file.
      if (index + whole.length === text.length) held = whole.length < MB ? whole : '';
      else if (isFormula(cell)) return true;
    }
  }
  return isFormula(held.slice(1).trimStart());
}

/** Which delimiter counts depends on the reader's country, and with it what a quote encloses. */
export async function hasFormula(file: TextFile, start: string): Promise<boolean> {
  const used = delimitersOf(start).filter((delimiter) => mayInclude(file, delimiter));
  for (const delimiter of used.length > 0 ? used : [','])
    if (await hasFormulaBetween(delimiter, quickText(file))) return true;
  return false;
}

/** Whether nearly all of the first lines have the same number of cells, and more than one. */
export function isTable(start: string): boolean {
  const lines = start
    .replace(/"[^"]*"/g, '""')
    .split(/[\r\n]+/, SAMPLED_LINES)
    .filter((line) => line !== '' && !/^sep=.$/i.test(line));
  return delimitersOf(start).some((delimiter) => {
    const counts = lines.map((line) => line.split(delimiter).length);
    const alike = counts.filter((count) => count > 1 && count === counts[0]).length;
    return alike > 1 && alike >= 0.8 * lines.length;
  });
}
