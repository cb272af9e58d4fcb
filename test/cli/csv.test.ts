import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { csvLine } from '../../cli/scans/csv';
import { SEEDED } from '../support/records';

test('ordinary values come back as they were', () => {
  const values = ['a "b", c; d.pdf', 'é 語', 'a-b=c', ''];
  expect(parse(csvLine([...values, null, 5, true]))).toEqual([[...values, '', '5', 'true']]);
});

test('no cell begins a formula, whether the line is split at commas or at semicolons', () => {
  const unit = fc.constantFrom(...'=+-@＝ \t\r\n";,a\u001b');
  fc.assert(
    fc.property(fc.array(fc.string({ unit }), { minLength: 1, maxLength: 3 }), (values) => {
      const line = csvLine(['id', ...values]);
      const [cells] = parse(line);
      expect(cells).toHaveLength(values.length + 1);
      for (const cell of [...cells, ...line.split(';')]) expect(cell).not.toMatch(/^[\s"]*[=+\-@＝]|\p{Cc}/u);
    }),
    SEEDED,
  );
});
