import { packageRoot } from '../../../layers/locations';
import { inRelease, RELEASES } from './release';
import { lastingResources } from './resources';

let current;
beforeAll(async () => {
  current = await lastingResources(packageRoot);
}, 600_000);

const withoutIndexes = ({ AttributeDefinitions, GlobalSecondaryIndexes, ...rest } = {}) => rest;

test.each(RELEASES)(
  'a deploy over %s replaces nothing that holds data or an address',
  async (release) => {
    const released = Object.entries(await lastingResources(inRelease(release)));
    expect(released.length).toBeGreaterThan(8);
    for (const [id, before] of released) {
      expect([id, withoutIndexes(current[id])]).toEqual([id, withoutIndexes(before)]);
      const { GlobalSecondaryIndexes: indexes = [], AttributeDefinitions: attributes = [] } = current[id];
      expect(indexes).toEqual(expect.arrayContaining(before.GlobalSecondaryIndexes ?? []));
      expect(attributes).toEqual(expect.arrayContaining(before.AttributeDefinitions ?? []));
      // CloudFormation adds one index to a table in an update.
      expect(indexes.length).toBeLessThanOrEqual((before.GlobalSecondaryIndexes?.length ?? 0) + 1);
    }
  },
  900_000,
);
