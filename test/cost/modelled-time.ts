// The clock says little of a function's bill: it holds the emulators' time, and whatever else the machine is doing.
import { MB } from '../../core/contract/limits';
import { pollMs, shortestScanMs } from '../../core/scans/read';
import { processTree, readProc } from '../support/processes';
import { FULL_CORE_MB } from './prices';

/** Assumed, for calls within one region. */
const CALL_SECONDS = {
  dynamodb: 0.008,
  sqs: 0.015,
  s3: 0.03,
  events: 0.03,
  lambda: 0.015,
  rekognition: 0.5,
  comprehend: 0.2,
};
const QUEUE_DELIVERY_SECONDS = 0.02;
const S3_BYTES_A_SECOND = 75 * MB;

const callSeconds = ({ service, bytes = 0, sentBytes = 0 }) =>
  CALL_SECONDS[service] + (service === 's3' ? (bytes + sentBytes) / S3_BYTES_A_SECOND : 0);

/** The longest chain of calls in which each was made only after the one before had been answered. */
export function serialSeconds(calls) {
  const ends = [];
  for (const call of calls) {
    const start = ends.reduce(
      (latest, end, index) => (calls[index].answeredAt <= call.madeAt ? Math.max(latest, end) : latest),
      0,
    );
    ends.push(start + callSeconds(call));
  }
  return ends.reduce((latest, end) => Math.max(latest, end), 0);
}

/** How long a request waits for a scanner that runs this long, and how often it reads the record meanwhile. */
export function modelledWait(scannerSeconds, sizeBytes) {
  const readMs = CALL_SECONDS.dynamodb * 1000;
  let [ms, polls] = [shortestScanMs(sizeBytes), 1];
  for (; ms < (QUEUE_DELIVERY_SECONDS + scannerSeconds) * 1000; polls++) ms += readMs + pollMs(ms);
  return { seconds: (ms + readMs) / 1000, polls };
}

/** A function's time as its processor time on one core and then its calls, though on AWS those partly overlap. */
export const modelledTime = {
  /** With clamd and the parsers, also those that have ended. */
  cpuSeconds: (processes) =>
    processes
      .flatMap(({ pid }) => processTree(pid))
      .flatMap(({ pid }) => readProc(pid, 'stat').split(') ')[1]?.split(' ').slice(11, 15) ?? [])
      .reduce((ticks, field) => ticks + Number(field), 0) / 100,

  seconds: ({ cpuSeconds, memoryMb, calls }) =>
    cpuSeconds * Math.max(FULL_CORE_MB / memoryMb, 1) + serialSeconds(calls),
};
