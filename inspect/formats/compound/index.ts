import { compoundFormat } from './compound-format';
import { isMacroProject, isWrapper } from './embedded';
import { isLocked } from './locks';

/** The class ids of a Windows Installer package, patch and transform. */
const INSTALLER = /^8[462]100c0000000000c000000000000046$/;

/** Any compound file that no other format has claimed. */
export const compound = compoundFormat({
  identify(root) {
    if (INSTALLER.test(root.classId))
      return { type: 'msi', mediaType: 'application/x-msi', traits: ['executable'] };
    const found = { type: 'cfb', mediaType: 'application/x-cfb' };
    if (isMacroProject(root)) return { ...found, traits: ['macro'], isMacroProject: true };
    if (isLocked(root)) return { ...found, embedsFiles: true };
    // The others are documents of Visio, Publisher, Project, Works and the like.
    return isWrapper(root) ? found : { ...found, unsupported: ['text', 'nsfw'], embedsFiles: true };
  },
});
