import { readFile } from 'node:fs/promises';
import type { Format } from '../format';
import { magicOf } from '../sniff';
import { pictureReaders, pictureType } from './picture-format';

export const heic: Format = {
  async identify({ head }) {
    const magic = await magicOf(head);
    return magic?.ext === 'heic' ? pictureType('heic', magic.mime) : undefined;
  },

  ...pictureReaders(async ({ path }, pictures) => {
    await pictures.add((await import('./libheif-picture')).openHeic(await readFile(path)));
  }),
};
