import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import {
  type Answers,
  defaultAnswers,
  type Input,
  OPERATIONS,
  type Operation,
  Refusal,
} from './content-operations';

export type { Operation };

export interface ContentCall {
  operation: Operation;
  /** The action that IAM would have to allow. */
  action: string;
  input: Input;
  /** `ok`, or the name of the exception. */
  outcome: string;
  /** Images for Rekognition; units of 100 characters for Comprehend. */
  billedUnits: number;
}

interface Scope {
  /** Every operation, if left out. */
  operation?: Operation;
  /** Until `recover` or `reset`, if left out. */
  times?: number;
}

/** Rekognition and Comprehend on one loopback port, for the real SDK. It refuses what AWS refuses. */
export async function startContentServices() {
  const calls: ContentCall[] = [];
  const answers: Answers = defaultAnswers();
  let faults: (Scope & { exception: string; times: number })[] = [];

  function takeFault(operation: Operation): string | undefined {
    const fault = faults.find((next) => next.times > 0 && (next.operation ?? operation) === operation);
    if (fault) fault.times--;
    return fault?.exception;
  }

  const server = createServer(async (request, response) => {
    const [service, operation] = String(request.headers['x-amz-target']).split('.') as [string, Operation];
    const isRekognition = service === 'RekognitionService';
    const input = (await json(request).catch(() => ({}))) as Input;
    const action = `${isRekognition ? 'rekognition' : 'comprehend'}:${operation}`;
    const call: ContentCall = { operation, action, input, outcome: 'ok', billedUnits: 0 };
    calls.push(call);
    const reply = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/x-amz-json-1.1' }).end(JSON.stringify(body));
    try {
      if (!Object.hasOwn(OPERATIONS, operation)) throw new Refusal('UnknownOperationException');
      const fault = takeFault(operation);
      if (fault === 'hang') return;
      if (fault === 'throttle')
        throw new Refusal(isRekognition ? 'ThrottlingException' : 'TooManyRequestsException');
      if (fault === 'fail')
        throw new Refusal(isRekognition ? 'InternalServerError' : 'InternalServerException');
      if (fault === 'deny')
        return reply(400, {
          __type: 'AccessDeniedException',
          message: `User: arn:aws:iam::123456789012:user/test is not authorized to perform: ${action}`,
        });
      if (fault && fault !== 'errorList') throw new Refusal(fault);
      const { output, units } = await OPERATIONS[operation](input, answers, fault === 'errorList');
      call.billedUnits = units;
      reply(200, output);
    } catch (error) {
      call.outcome = error instanceof Refusal ? error.message : 'InternalServerError';
      reply(call.outcome.startsWith('InternalServer') ? 500 : 400, {
        __type: call.outcome,
        message: call.outcome,
      });
    }
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const addFault = (exception: string, scope: Scope = {}) => {
    faults.push({ times: Number.POSITIVE_INFINITY, ...scope, exception });
  };
  const unitsOf = (service: string) =>
    calls.reduce((sum, call) => sum + (call.action.startsWith(service) ? call.billedUnits : 0), 0);

  return {
    url,
    /** Points the SDK here. */
    env: { AWS_ENDPOINT_URL_REKOGNITION: url, AWS_ENDPOINT_URL_COMPREHEND: url },
    calls,
    /** Assign to a field to change what the services find. */
    answers,
    callsTo: (operation: Operation) => calls.filter((call) => call.operation === operation),
    billed() {
      const [images, units] = [unitsOf('rekognition'), unitsOf('comprehend')];
      return { images, characters: 100 * units, dollars: 0.001 * images + 0.0001 * units };
    },
    throttle: (scope?: Scope) => addFault('throttle', scope),
    /** Answers 500. */
    fail: (scope?: Scope) => addFault('fail', scope),
    /** Refuses as IAM does. */
    deny: (scope?: Scope) => addFault('deny', scope),
    /** Never answers. */
    hang: (scope?: Scope) => addFault('hang', scope),
    /** Answers 400 with this exception, such as SubscriptionRequiredException. */
    refuse: addFault,
    /** Puts the first document of a sentiment batch in the ErrorList. */
    failInBatch: (times = Number.POSITIVE_INFINITY) =>
      addFault('errorList', { operation: 'BatchDetectSentiment', times }),
    /** Ends every fault, and keeps the record of calls. */
    recover() {
      faults = [];
    },
    reset() {
      faults = [];
      calls.length = 0;
      Object.assign(answers, defaultAnswers());
    },
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export type ContentServices = Awaited<ReturnType<typeof startContentServices>>;
