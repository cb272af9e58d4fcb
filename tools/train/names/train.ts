import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { storeLayer } from '../../../inspect/engines/text/names/head';
import { loadEncoder, loadRuntime } from '../../../inspect/engines/text/transformer/encoder';
import { cachedModel } from '../../../local/text-model';
import { dataFolderArgument } from '../datasets';
import { type EncodedText, encodeText, measureScaling } from './encode';
import { trainingDocuments } from './examples';
import { fitLayers } from './fit';
import { loadProducts } from './matrices';

const HEAD_FILE = join(__dirname, '../../../inspect/engines/text/model/names-head.json');

async function train(folder: string): Promise<void> {
  const folders = cachedModel();
  const encoder = await loadEncoder(folders);
  const documents = trainingDocuments(folder);
  const scaling = await measureScaling(
    encoder,
    documents.filter((_, at) => at % 50 === 0),
  );
  const texts: EncodedText[] = [];
  for (const document of documents) texts.push(await encodeText(encoder, document, scaling));
  const layers = await fitLayers(await loadProducts(loadRuntime(folders.runtimeDir)), texts, scaling);
  writeFileSync(HEAD_FILE, `${JSON.stringify(layers.map(storeLayer), null, 2)}\n`);
  console.log(`Trained the head on ${texts.reduce((words, { tags }) => words + tags.length, 0)} words.`);
}

train(dataFolderArgument('npx tsx tools/train/names/train.ts')).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
