import { FILE_ERRORS, Refusal } from '../../contract/errors';
import { fileNameSchema } from '../../contract/outputs';
import { downloadOf } from '../../outputs/download';
import { findScan } from '../../scans/read';
import type { Operation } from '../operation';
import { setScanHeaders } from '../scan-response';

export const getFile: Operation = {
  method: 'GET',
  path: '/v1/scan/:id/files/:name',
  scope: 'download',
  async handle(c, services, account, { scopes }) {
    const scan = await findScan(services, c.req.param('id') ?? '', account.id);
    const name = fileNameSchema.safeParse(c.req.param('name')).data;
    if (!name) throw new Refusal(FILE_ERRORS.noSuchFile);
    const download = await downloadOf(services, scan, name, scopes.includes('review'));
    setScanHeaders(c, scan);
    return c.json(download);
  },
};
