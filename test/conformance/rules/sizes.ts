import { hashOf } from '../../support/caller';
import { CLEAN_NSFW, freshBytes, MB } from '../support/expectations';

export const SCAN_MS = 300_000;

/** The rules about the largest files, which need only an address and a key, but are slow. */
export function sizeRules(api) {
  const scan = async (bytes, fields = {}) => api.result(await api.upload(bytes, fields), SCAN_MS);
  const prose = (size) => Buffer.alloc(size, 'The train leaves the station at nine, and arrives by noon.\n');

  test('a file of exactly 200 MB is scanned', async () => {
    const bytes = freshBytes(200 * MB);
    expect(await scan(bytes)).toMatchObject({ verdict: 'clean', file_hash: hashOf(bytes) });
  });

  test('one byte more fails, with no verdict', async () => {
    const { scan_id } = await scan(freshBytes(200 * MB + 1));
    const { body, headers } = await api.request(`/v1/scan/${scan_id}`);
    expect(body).toEqual({ scan_id, status: 'failed' });
    expect(headers.get('x-scan-reason')).toBe('file_too_large');
  });

  test('a text of exactly 100 MB is read to its end', async () => {
    const { details } = await scan(prose(100 * MB), { scan_types: ['nsfw'] });
    expect(details.analyses.text).toMatchObject({ status: 'done', characters_read: 100 * MB });
  });

  test('one byte more is not read, and details says so', async () => {
    const result = await scan(prose(100 * MB + 1), { scan_types: ['nsfw'] });
    expect(result).not.toHaveProperty('text');
    expect(result.nsfw).toEqual(CLEAN_NSFW);
    expect(result.details.analyses.text).toMatchObject({ status: 'skipped', reason: 'too_large' });
  });
}
