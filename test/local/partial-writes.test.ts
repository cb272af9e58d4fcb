import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CreateTableCommand, DynamoDBClient, waitUntilTableExists } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import dynalite from 'dynalite';
import { Level } from 'level';
import { writeIndexesAtomically } from '../../local/atomic-indexes';
import { listenOnLoopback } from '../../local/loopback';
import { dropPartialWrites } from '../../local/partial-writes';

const root = mkdtempSync(join(tmpdir(), 'scangate-torn-'));
afterAll(() => rmSync(root, { recursive: true }));

describe('an item and its index entry', () => {
  const TableName = 'records';
  const Key = { pk: 'one' };
  let server;
  let client;
  let tables;
  let writesLeft = Infinity;

  beforeAll(async () => {
    // A write that never reaches LevelDB is what a kill leaves.
    for (const method of ['_put', '_del', '_batch']) {
      const write = Level.prototype[method];
      jest.spyOn(Level.prototype, method).mockImplementation(async function (...args) {
        if (writesLeft-- > 0) await write.apply(this, args);
      });
    }
    writeIndexesAtomically();
    server = dynalite({ path: join(root, 'tables'), createTableMs: 0 });
    client = new DynamoDBClient({ endpoint: await listenOnLoopback(server, 0) });
    tables = DynamoDBDocument.from(client);
    const keyOn = (AttributeName) => [{ AttributeName, KeyType: 'HASH' }];
    await client.send(
      new CreateTableCommand({
        TableName,
        BillingMode: 'PAY_PER_REQUEST',
        KeySchema: keyOn('pk'),
        AttributeDefinitions: ['pk', 'due'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
        GlobalSecondaryIndexes: [
          { IndexName: 'due', KeySchema: keyOn('due'), Projection: { ProjectionType: 'KEYS_ONLY' } },
        ],
      }),
    );
    await waitUntilTableExists({ client, minDelay: 0.05, maxDelay: 1, maxWaitTime: 60 }, { TableName });
  });
  afterAll(async () => {
    client.destroy();
    await new Promise((resolve) => server.close(resolve));
    jest.restoreAllMocks();
  });

  const update = { UpdateExpression: 'SET due = :due', ExpressionAttributeValues: { ':due': 'later' } };
  test.each([
    ['a put', () => tables.put({ TableName, Item: { ...Key, due: 'later' } }), 'later'],
    ['a put that leaves the index', () => tables.put({ TableName, Item: Key }), undefined],
    ['an update', () => tables.update({ TableName, Key, ...update }), 'later'],
    ['a delete', () => tables.delete({ TableName, Key }), undefined],
  ])('agree wherever %s is cut short', async (_name, change, dueAfterwards) => {
    for (const writes of [0, 1, 2, 3]) {
      await tables.put({ TableName, Item: { ...Key, due: 'soon' } });
      writesLeft = writes;
      await change();
      writesLeft = Infinity;
      const { Item } = await tables.get({ TableName, Key });
      const { Items } = await tables.scan({ TableName, IndexName: 'due' });
      expect(Items).toEqual(Item?.due ? [Item] : []);
      expect(Item?.due).toBe(writes === 0 ? 'soon' : dueAfterwards);
    }
  });
});

test('only whole objects outlast a kill', () => {
  const dir = join(root, 'objects/buckets/files/objects');
  mkdirSync(dir, { recursive: true });
  const meta = (contentLength) => JSON.stringify({ contentLength });
  const whole = {
    'whole.data': '1234',
    'whole.meta.json': meta(4),
    'empty.data': '',
    'empty.meta.json': meta(0),
  };
  const torn = {
    'half-overwritten.data': '12',
    'half-overwritten.meta.json': meta(4),
    'half-deleted.meta.json': meta(4),
    'undescribed.data': '1234',
    'half-described.data': '1234',
    'half-described.meta.json': '',
    '.notifications.json': '',
  };
  for (const [name, content] of Object.entries({ ...whole, ...torn }))
    writeFileSync(join(dir, name), content);
  dropPartialWrites(join(root, 'objects'));
  expect(readdirSync(dir).sort()).toEqual(Object.keys(whole).sort());
});
