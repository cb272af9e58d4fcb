import { customPatternsOf } from '../../inspect/engines/text/custom-patterns';
import { TextFolder } from '../../inspect/engines/text/fold';
import { ColumnReader } from '../../inspect/engines/text/national/columns';
import { findPii } from '../../inspect/engines/text/pii';

/** The personal data and secrets of a text, each with its type and as it was written. */
export function valuesIn(text: string, patterns = undefined): [string, string][] {
  const folder = new TextFolder();
  const folded = folder.write(text) + folder.end();
  const search = { columns: new ColumnReader(), custom: customPatternsOf(patterns) };
  return findPii(folded, 0, search).map(({ type, start, end }) => {
    const { beginOffset, endOffset } = folder.written(start, end);
    return [type, [...text].slice(beginOffset, endOffset).join('')];
  });
}
