import { readFile } from 'node:fs/promises';
import { readWhole } from '../byte-ranges';
import type { Format } from '../format';
import { magicOf } from '../sniff';
import { pictureReaders, pictureType } from './picture-format';

export const heic: Format = {
  async identify({ head }) {
    const magic = await magicOf(head);
    return magic?.ext === 'heic' ? pictureType('heic', magic.mime) : undefined;
  },

  async rebuild(file, { noteRemoved }) {
    if (/Exif|application\/rdf/.test(file.head.toString('latin1'))) noteRemoved('metadata');
    const picture = (await import('./libheif-picture')).openHeic(await readWhole(file), { isWhole: true });
    return (await import('./copy')).copyAs('jpeg', picture);
  },
  ...pictureReaders(async ({ path }, pictures) => {
    await pictures.add((await import('./libheif-picture')).openHeic(await readFile(path)));
  }),
};
