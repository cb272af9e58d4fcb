import { DeleteCommand, type DynamoDBDocumentClient, ScanCommand } from '@aws-sdk/lib-dynamodb';
import * as z from 'zod';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../core/time';
import type { Template } from './template';

const targetSchema = z.object({ Arn: z.string(), Input: z.string() });

/** Further targets repeat the first, to warm more scanners than the local run has. */
const ruleSchema = z.object({
  ScheduleExpression: z.string().regex(/^rate\(\d+ (minute|hour|day)s?\)$/),
  Targets: z.tuple([targetSchema], targetSchema),
});

const tableSchema = z.object({ TimeToLiveSpecification: z.object({ AttributeName: z.string() }) });

export interface Schedule {
  functionName: string;
  event: unknown;
  intervalMs: number;
}

export function schedulesOf(template: Template): Schedule[] {
  return template
    .ids('AWS::Events::Rule')
    .filter((id) => template.raw.Resources[id]?.Properties.ScheduleExpression)
    .map((id) => template.properties(id, ruleSchema))
    .map(({ ScheduleExpression: rate, Targets: [{ Arn, Input }] }) => {
      const unitMs = rate.includes('minute') ? MINUTE_MS : rate.includes('hour') ? HOUR_MS : DAY_MS;
      return {
        functionName: Arn,
        event: JSON.parse(Input),
        intervalMs: Number.parseInt(rate.slice('rate('.length), 10) * unitMs,
      };
    });
}

/** A run that fails has logged why, and the next one comes all the same. */
export function repeat(run: () => Promise<unknown>, intervalMs: number, signal: AbortSignal): void {
  const timer = setInterval(() => run().catch(() => {}), intervalMs);
  signal.addEventListener('abort', () => clearInterval(timer));
}

/** Stands in for DynamoDB's time to live, which dynalite lacks. */
export async function deleteExpiredItems(template: Template, dynamo: DynamoDBDocumentClient): Promise<void> {
  for (const { id, TimeToLiveSpecification } of template.all('AWS::DynamoDB::Table', tableSchema)) {
    const expired = {
      TableName: template.nameOf(id),
      ExpressionAttributeNames: { '#expiry': TimeToLiveSpecification.AttributeName },
      ExpressionAttributeValues: { ':now': Math.floor(Date.now() / SECOND_MS) },
    };
    let ExclusiveStartKey: Record<string, unknown> | undefined;
    do {
      const page = await dynamo.send(
        new ScanCommand({ ...expired, FilterExpression: '#expiry < :now', ExclusiveStartKey, Limit: 500 }),
      );
      for (const { pk, sk } of page.Items ?? []) {
        await dynamo.send(
          new DeleteCommand({ ...expired, Key: { pk, sk }, ConditionExpression: '#expiry < :now' }),
        );
      }
      ExclusiveStartKey = page.LastEvaluatedKey;
    } while (ExclusiveStartKey);
  }
}
