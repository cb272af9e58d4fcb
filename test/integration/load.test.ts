import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { eicar } from '../support/eicar';
import { randomBytes } from '../support/random-bytes';
import { startService } from '../support/service';
import { storedKeys } from '../support/stored-scans';
import { waitFor } from '../support/wait-for';

let service;

beforeAll(async () => {
  service = await startService({ scanners: 2, props: { fileRetentionHours: 0 } });
});
afterAll(() => service.stop());

const damagedZip = () => Buffer.concat([Buffer.from('PK\x03\x04'), randomBytes(100)]);

test('150 uploads at once all finish on two scanners, at their first attempt, and leave no file', async () => {
  const { api, operator, pool } = service;
  const files = Array.from({ length: 150 }, (_, index) =>
    index === 0
      ? [eicar(), 'infected']
      : index % 25 === 0
        ? [damagedZip(), 'failed']
        : [Buffer.from(`file ${index}`), 'clean'],
  );
  const send = ([bytes]) => api.postFile(bytes, { scan_types: ['virus'] }, { path: '/v1/scan/async' });
  const burst = await Promise.all(files.map(send));
  // How many are refused as too late depends on the machine. They are sent again, as a client would.
  const answers = await pMap(
    burst,
    (answer, index) => (answer.status === 503 ? send(files[index]) : answer),
    {
      concurrency: 10,
    },
  );
  expect(answers.filter(({ status }) => status !== 200)).toEqual([]);

  const accepted = answers.map(({ body }, index) => [body.scan_id, files[index][1]]);
  await pMap(
    accepted,
    async ([scanId, verdict]) => {
      expect((await api.result(scanId, 200_000)).verdict).toBe(verdict);
      expect((await operator.scans.read(scanId)).attempts).toBe(1);
    },
    { concurrency: 2 },
  );
  expect((await api.usage()).scans_used).toBe(accepted.length);

  const scanners = pool.processes('scanner-direct');
  expect(scanners).toHaveLength(2);
  await waitFor(() => scanners.every(({ tmpDir }) => readdirSync(join(tmpDir, 'scans')).length === 0));
  await waitFor(async () => (await storedKeys(service)).length === 0);
}, 480_000);

test('with ten slots for all functions, a refusal is 503 and free, and every accepted upload finishes', async () => {
  const caller = await service.newAccount();
  service.pool.options.slots = 10;
  const answers = await Promise.all(Array.from({ length: 30 }, () => caller.postFile(randomBytes(10))));
  const accepted = answers.filter(({ status }) => status === 200);
  const refused = answers.filter(({ status, headers }) => status === 503 && headers.has('retry-after'));

  expect(accepted.length + refused.length).toBe(30);
  expect(Math.min(accepted.length, refused.length)).toBeGreaterThan(0);
  // The waiting uploads can hold every slot, so that their wait runs out before a scanner gets one.
  for (const { body } of accepted) {
    expect(['complete', 'scanning']).toContain(body.status);
    expect((await caller.result(body.scan_id)).verdict).toBe('clean');
    expect((await service.operator.scans.read(body.scan_id)).attempts).toBe(1);
  }
  expect((await caller.usage()).scans_used).toBe(accepted.length);
});
