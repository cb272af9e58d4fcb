import { type EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { type BusEvent, EVENT_SOURCE } from '../contract/guard';

/** To the account's default bus. */
export async function putEvents(client: EventBridgeClient, events: BusEvent[]): Promise<void> {
  if (events.length === 0) return;
  const { Entries } = await client.send(
    new PutEventsCommand({
      Entries: events.map(({ type, detail }) => ({
        Source: EVENT_SOURCE,
        DetailType: type,
        Detail: JSON.stringify(detail),
      })),
    }),
  );
  // A call succeeds even if every entry in it failed.
  const failure = Entries?.find(({ ErrorCode }) => ErrorCode);
  if (failure) throw new Error(`EventBridge did not take an event: ${failure.ErrorCode}`);
}
