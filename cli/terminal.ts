import { createInterface } from 'node:readline';

/** Control characters, and the marks that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

export const escaped = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Escapes untrusted text, so that it prints as one line with no control sequences. */
export const printable = (text: string): string => text.replace(UNPRINTABLE, escaped);

/** One line. The escapes are JSON's own, so the value parses back unchanged. */
export const printJson = (value: unknown): void => console.log(printable(JSON.stringify(value)));

const formatValue = (value: unknown): string =>
  printable(
    value === null || value === undefined
      ? '-'
      : typeof value === 'object'
        ? JSON.stringify(value)
        : String(value),
  );

function printRows(rows: string[][]): void {
  const widths =
    rows[0]?.map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0)) ??
    [];
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

export function printRecord(record: object, { json }: { json?: boolean }): void {
  if (json) printJson(record);
  else printRows(Object.entries(record).map(([name, value]) => [name, formatValue(value)]));
}

export function printTable(records: object[], { json }: { json?: boolean }, whenEmpty: string): void {
  if (json) printJson(records);
  else if (!records[0]) console.log(whenEmpty);
  else
    printRows([Object.keys(records[0]), ...records.map((record) => Object.values(record).map(formatValue))]);
}

export const shellQuoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** False where no person is there to answer. */
export function confirm(question: string): Promise<boolean> {
  const { stdin: input, stderr: output } = process;
  if (!input.isTTY || !output.isTTY) return Promise.resolve(false);
  const lines = createInterface({ input, output });
  return new Promise((resolve) => {
    lines.once('close', () => resolve(false));
    lines.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      lines.close();
    });
  });
}
