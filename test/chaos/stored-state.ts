import { paginateListObjectsV2 } from '@aws-sdk/client-s3';
import { ScanCommand } from '@aws-sdk/lib-dynamodb';
import { scanRecordSchema } from '../../core/scans/record';
import { DUE_INDEX, KEY_PREFIXES } from '../../core/wiring/table-layout';

/** The scans table itself, so that an item which the indexes have lost is still found. */
export async function readItems({ clients, resources }, options = {}) {
  const items = [];
  let ExclusiveStartKey;
  do {
    const page = await clients.dynamo.send(
      new ScanCommand({ TableName: resources.SCANS_TABLE, ExclusiveStartKey, ...options }),
    );
    items.push(...page.Items);
    ExclusiveStartKey = page.LastEvaluatedKey;
  } while (ExclusiveStartKey);
  return items;
}

export async function readDueTimes(operator, before) {
  const items = await readItems(operator, {
    IndexName: DUE_INDEX.name,
    FilterExpression: `${DUE_INDEX.sort} < :before`,
    ExpressionAttributeValues: { ':before': before },
  });
  return items.map((item) => item[DUE_INDEX.sort]);
}

export async function readFileKeys({ clients, resources }) {
  const keys = [];
  for await (const page of paginateListObjectsV2({ client: clients.s3 }, { Bucket: resources.FILES_BUCKET }))
    keys.push(...(page.Contents ?? []).map(({ Key }) => Key));
  return keys;
}

export const scansIn = (items) =>
  items
    .filter(({ pk }) => pk.startsWith(`${KEY_PREFIXES.scan}scn_`))
    .map(({ data }) => scanRecordSchema.parse(JSON.parse(data)));

export const cacheEntriesIn = (items) =>
  items.filter(({ sk }) => sk === 'file').map(({ data }) => JSON.parse(data));

export function groupBy(values, keyOf) {
  const groups = new Map();
  for (const value of values) {
    const key = keyOf(value);
    if (groups.has(key)) groups.get(key).push(value);
    else groups.set(key, [value]);
  }
  return groups;
}
