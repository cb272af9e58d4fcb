// LocalStack or moto, in place of the embedded emulators.
import { setTimeout as sleep } from 'node:timers/promises';
import { DescribeTableCommand, ListTablesCommand, ResourceNotFoundException } from '@aws-sdk/client-dynamodb';
import { ListBucketsCommand } from '@aws-sdk/client-s3';
import { ListQueuesCommand } from '@aws-sdk/client-sqs';
import type { AwsAccess } from '../core/aws/clients';
import { type Clients, createClients } from '../core/services';
import { SECOND_MS } from '../core/time';
import { parseEmulatorAddress } from './endpoint-address';
import { isSignedWith } from './loopback';
import { startMotoGate } from './moto-gate';

const FIRST_ANSWER_MS = 15 * SECOND_MS;
const WATCH_MS = 5 * SECOND_MS;

/** For a failed first call to one of the emulator's services. */
export const lacksService = (service: string) => (error: Error) =>
  Promise.reject(
    new Error(
      `The emulator at --aws-endpoint does not answer as ${service} (${error.message.split('\n')[0]}). Check the address, and that the emulator runs that service.`,
    ),
  );

async function isMoto(address: string): Promise<boolean> {
  const signal = AbortSignal.timeout(FIRST_ANSWER_MS);
  const answer = await fetch(address, { redirect: 'manual', signal }).catch((error: Error) => {
    const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
    throw new Error(
      `Nothing answers at ${address} (${typeof code === 'string' ? code : message}): start LocalStack or moto there, or correct --aws-endpoint.`,
    );
  });
  await answer.body?.cancel();
  return /Werkzeug/.test(answer.headers.get('server') ?? '');
}

/** Returns the address for every call of the service, which for moto is that of a gate. */
export async function connectEmulator(
  given: string,
  access: Required<Omit<AwsAccess, 'endpoint'>>,
  onStop: (undo: () => unknown) => void,
): Promise<string> {
  let endpoint = parseEmulatorAddress(given);
  if (await isMoto(endpoint)) {
    const gate = await startMotoGate(endpoint, (request) =>
      isSignedWith(request, access.credentials.accessKeyId),
    );
    onStop(gate.stop);
    endpoint = gate.url;
  }
  const clients = createClients({ ...access, endpoint });
  try {
    await clients.s3.send(new ListBucketsCommand({})).catch(lacksService('S3'));
    await clients.sqs.send(new ListQueuesCommand({})).catch(lacksService('SQS'));
    await clients.dynamo.send(new ListTablesCommand({})).catch(lacksService('DynamoDB'));
  } finally {
    for (const client of Object.values(clients)) client.destroy();
  }
  return endpoint;
}

/** Settles once the emulator has lost the table, as a restart of it does. One that is only away may come back whole. */
export async function whenEmptied({ dynamo }: Clients, TableName: string): Promise<void> {
  for (;;) {
    await sleep(WATCH_MS, undefined, { ref: false });
    const outcome = await dynamo
      .send(new DescribeTableCommand({ TableName }))
      .catch((error: unknown) => error);
    if (outcome instanceof ResourceNotFoundException) return;
  }
}
