// Holding an ordinary file is a fault too.

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { filesBelow } from './copies';
import { listed, outcomeOf, placed } from './decisions';
import type { Subject } from './subject';
import type { Figure } from './tally';

const MOST_STOPPED = 0.05;

/** Scans each file below the data folder's `ordinary` under the policy `{}`. */
export async function* ordinaryFigures(subject: Subject, dataFolder: string): AsyncIterable<Figure> {
  const folder = join(dataFolder, 'ordinary');
  if (!existsSync(folder)) {
    yield { name: 'Ordinary files', value: `not measured, as there is no ${folder}` };
    return;
  }
  const paths = filesBelow(folder);
  const [stopped, polyglots]: [string[], string[]] = [[], []];
  for (const path of paths) {
    const { action, reasons, traits } = await outcomeOf(subject, path, {});
    const name = relative(folder, path);
    const why = reasons.slice(0, 3).map(({ condition, path: inside }) => placed(condition, inside));
    if (action !== 'allow') stopped.push(`${name}: ${why.join(', ')}`);
    if (traits.some((trait) => trait.name === 'polyglot')) polyglots.push(name);
  }
  yield {
    name: `Ordinary files that {} stops, with the ${subject.engine} engines`,
    value: listed(`${stopped.length} of ${paths.length}`, stopped),
    isMet: stopped.length <= MOST_STOPPED * paths.length,
  };
  yield {
    name: 'Those with the trait polyglot',
    value: listed(String(polyglots.length), polyglots),
    isMet: polyglots.length === 0,
  };
}
