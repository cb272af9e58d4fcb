import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { loadEncoder } from '../../inspect/engines/text/transformer/encoder';
import { storeHead } from '../../inspect/engines/text/transformer/head';
import { cachedModel } from '../../local/text-model';
import { encodeExamples } from './encode-examples';
import { trainingExamples } from './examples';
import { fitHead } from './fit-head';

const SEED = 1;
const HEAD_FILE = join(__dirname, '../../inspect/engines/text/model/transformer-head.json');

async function train(folder: string, { without }: { without?: string }): Promise<void> {
  const examples = trainingExamples(folder).filter(({ source }) => source !== without);
  const head = fitHead(await encodeExamples(await loadEncoder(cachedModel()), examples), SEED);
  writeFileSync(HEAD_FILE, `${JSON.stringify(storeHead(head), null, 2)}\n`);
  console.log(`Trained the head on ${examples.length} examples.`);
}

new Command('npx tsx tools/train/train-head.ts')
  .description(
    'Trains the head of the text model. Run "scangate model fetch" first. It needs 6 GB of memory.',
  )
  .argument('<data-folder>', 'inspect/engines/text/model/README.md lists its files')
  .option('--without <source>', 'leave out one source, such as german, to see how the head does on a new one')
  .action(train)
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exit(1);
  });
