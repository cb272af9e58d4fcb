import { printable } from '../terminal';

/**
 * Where a spreadsheet would begin a formula: at the start of a cell, and after a semicolon, at which many
 * locales split a line whatever its quotes say. The full-width signs count in East Asian ones.
 */
const FORMULA_START = /(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/gu;

function cell(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (typeof value !== 'string') return String(value);
  const text = printable(value).replace(FORMULA_START, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One line. Control characters are escaped as for a terminal, and an apostrophe keeps a formula text. */
export const csvLine = (values: unknown[]): string => values.map(cell).join(',');
