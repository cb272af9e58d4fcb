import { readWhole } from './byte-ranges';
import type { Format } from './format';
import { findWorkbookTraits } from './xls/traits';

/** Word 1 and 2 and Excel 2 to 4 wrote no compound file. They are not read, and neither is a later workbook without one. */
export const earlyOffice: Format = {
  identify({ head }) {
    const start = head.toString('hex', 0, 8);
    if (/^(9ba52100|dba52d00)/.test(start))
      return { type: 'doc', mediaType: 'application/msword', unsupported: ['nsfw', 'text'] };
    const isSheet = /^09(0004|0206|0406|0808|0810)00.{4}([124]000|0001|0500)/.test(start);
    return isSheet
      ? { type: 'xls', mediaType: 'application/vnd.ms-excel', unsupported: ['nsfw', 'text'] }
      : undefined;
  },

  async findTraits(file, traits) {
    if (file.head[0] === 0x09) findWorkbookTraits(await readWhole(file), traits);
  },
};
