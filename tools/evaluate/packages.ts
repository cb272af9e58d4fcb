// Ordinary software holds thousands of odd files, and none of them should make it anything but clean.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { analysesSchema } from '../../core/report/analysis';
import { judge } from '../../core/results/verdict';
import type { Subject } from './subject';
import type { Figure } from './tally';

/** Scans each file in the data folder's `packages`. */
export async function* packageFigures(subject: Subject, dataFolder: string): AsyncIterable<Figure> {
  const folder = join(dataFolder, 'packages');
  if (!existsSync(folder)) {
    yield { name: 'Ordinary packages', value: `not measured, as there is no ${folder}` };
    return;
  }
  const names = readdirSync(folder).sort();
  const notClean: string[] = [];
  let [parts, withGaps] = [0, 0];
  for (const name of names) {
    subject.store(readFileSync(join(folder, name)));
    const report = await subject.scanStored();
    const analyses = analysesSchema.parse(report);
    const { verdict, reason } = judge(analyses);
    if (verdict !== 'clean') notClean.push(`${name} (${reason ?? verdict})`);
    parts += report.partsTotal;
    withGaps += Number(Object.values(analyses).some(({ gaps }) => gaps?.length));
  }
  yield {
    name: `Not clean of ${names.length} packages with ${parts} parts`,
    value: notClean.join(', ') || 'none',
    isMet: notClean.length <= names.length / 200,
  };
  yield { name: 'Packages with a gap', value: String(withGaps) };
}
