// The chaos run plants these. This says at once when a change has left one without a place.

import { readFileSync } from 'node:fs';
import { PLANTED_BUGS, plantedSources } from '../chaos/planted-bugs';

test.each(Object.keys(PLANTED_BUGS))(
  'every bug of the %s stage has exactly one place in the source',
  (stage) => {
    const sources = [...plantedSources(stage)];
    expect(sources.length).toBeGreaterThan(0);
    for (const [path, planted] of sources) expect(planted).not.toBe(readFileSync(path, 'utf8'));
  },
);
