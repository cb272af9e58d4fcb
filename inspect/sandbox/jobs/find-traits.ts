import type { TraitName } from '../../../core/contract/vocabulary';
import { reportOf } from '../../failure';
import type { FoundTraits, JobInput, Jobs } from '../protocol';
import { formatAt, openFile } from './identify';

/** Whatever goes wrong, the traits so far stand. */
async function search({ file, format }: JobInput<'findTraits'>[number]): Promise<FoundTraits> {
  const [names, dormant] = [new Set<TraitName>(), new Set<TraitName>()];
  let failure: FoundTraits['failure'];
  try {
    await formatAt(format).findTraits?.(openFile(file), {
      add: (name) => void names.add(name),
      addDormant: (name) => void dormant.add(name),
    });
  } catch (error) {
    failure = reportOf(error);
  }
  return { names: [...names], dormant: [...dormant].filter((name) => !names.has(name)), failure };
}

export const findTraits: Jobs['findTraits'] = async (files) => {
  const results: FoundTraits[] = [];
  for (const file of files) results.push(await search(file));
  return results;
};
