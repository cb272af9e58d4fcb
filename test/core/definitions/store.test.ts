import { HOUR_MS } from '../../../core/time';
import { startMalwareScanner } from '../../support/inspector';
import { writeMarkerSignature } from '../../support/signatures';

test('the manifest is written after the files that it names', async () => {
  const { calls, manifest, stop } = await startMalwareScanner();
  const writes = calls.filter((call) => call.startsWith('PutObject'));
  expect(writes).toEqual([...manifest.files.map(({ key }) => `PutObject ${key}`), 'PutObject manifest.json']);
  await stop();
});

test('a later set sorts later even if the clock goes back', async () => {
  const { definitions, manifest, stop } = await startMalwareScanner();
  const next = await definitions.publish({ ...manifest, files: manifest.files.slice(1) }, 1000);
  expect(next.version > manifest.version).toBe(true);
  await stop();
});

test('pruning spares a set that a scanner may be loading, and whatever the updater still needs', async () => {
  const { definitions, objects, publish, stop } = await startMalwareScanner();
  const keyOf = ({ files }, name) => files.find((file) => file.name === name).key;
  const kept = await publish((dir) => writeMarkerSignature(dir, 'Kept'));
  const old = await publish((dir) => writeMarkerSignature(dir, 'Old'));
  await definitions.changeUpdaterState({ officialFiles: kept.files });
  for (const object of objects.values()) object.at = new Date(0);
  const current = await publish((dir) => writeMarkerSignature(dir, 'New'));

  await definitions.prune(Date.now());
  expect(objects.has(keyOf(old, 'Old.ndb'))).toBe(true);

  await definitions.prune(Date.now() + 2 * HOUR_MS);
  expect(objects.has(keyOf(old, 'Old.ndb'))).toBe(false);
  for (const { key } of [...current.files, ...kept.files]) expect(objects.has(key)).toBe(true);
  await stop();
});
