import { setTimeout as sleep } from 'node:timers/promises';
import {
  CreateQueueCommand,
  DeleteMessageBatchCommand,
  GetQueueAttributesCommand,
  GetQueueUrlCommand,
  ReceiveMessageCommand,
  SendMessageCommand,
} from '@aws-sdk/client-sqs';
import { createSqsClient } from '../../../core/aws/clients';

const region = 'us-east-1';

const attributesOf = async (sqs, QueueUrl) =>
  (await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }))).Attributes;

/** Whether any message is waiting, in flight or delayed. */
export const holdsMessages = async (sqs, url) =>
  Object.entries(await attributesOf(sqs, url)).some(
    ([name, count]) => name.startsWith('Approximate') && count !== '0',
  );

/** moto's rules deliver only to moto's queues. So they get one, whose messages this moves to the queue that was meant. */
export async function startEventBridge(motoUrl, queuesAccess) {
  const from = createSqsClient({ region, endpoint: motoUrl });
  const to = createSqsClient({ region, ...queuesAccess });
  const { QueueUrl } = await from.send(new CreateQueueCommand({ QueueName: 'bridge' }));
  const { QueueArn } = await attributesOf(from, QueueUrl);
  let meant;
  let isStopped = false;

  async function move() {
    const { Messages = [] } = await from.send(
      new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10, WaitTimeSeconds: 10 }),
    );
    if (Messages.length === 0) return;
    const target = await to.send(new GetQueueUrlCommand({ QueueName: meant.split(':').at(-1) }));
    await Promise.all(
      Messages.map(({ Body }) =>
        to.send(new SendMessageCommand({ QueueUrl: target.QueueUrl, MessageBody: Body })),
      ),
    );
    const Entries = Messages.map(({ ReceiptHandle }, index) => ({ Id: `m${index}`, ReceiptHandle }));
    await from.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }));
  }
  void (async () => {
    // After a failure the messages come back.
    while (!isStopped) await move().catch(() => sleep(500));
  })();

  return {
    /** Changes the input of `PutTargets`. */
    divert(input) {
      meant = input.Targets[0].Arn;
      return { ...input, Targets: input.Targets.map((target) => ({ ...target, Arn: QueueArn })) };
    },
    holdsMessages: () => holdsMessages(from, QueueUrl),
    stop() {
      isStopped = true;
    },
  };
}
