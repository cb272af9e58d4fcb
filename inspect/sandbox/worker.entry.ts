import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { Socket } from 'node:net';
import { MB } from '../../core/contract/limits';
import { reportOf } from '../failure';
import { SANDBOX_RESTING_MB } from '../limits';
import { REPLY_FD, readLines, sendLine } from './channel';
import { findTraits } from './jobs/find-traits';
import { identify } from './jobs/identify';
import { rebuild } from './jobs/rebuild';
import { cutOut, unpack } from './jobs/unpack';
import type { Jobs } from './protocol';
import type { SandboxMessage } from './replies';
import { startWatchdog } from './watchdog';

// Each import is evaluated on first use, so a malware scan pays for neither sharp nor the models.
const pictureJobs = () => import('./jobs/read-pictures');
const textJobs = () => import('./jobs/read-text');

const jobs: Jobs = {
  async warm({ imageDecoder, imageModel, text }) {
    if (text) await (await textJobs()).warmText();
    if (imageDecoder) await pictureJobs();
    if (imageModel) await (await import('../engines/images/nsfw-model')).warmModel();
    return null;
  },
  identify,
  unpack,
  cutOut,
  findTraits,
  rebuild,
  joinTexts: async (request) => (await import('./jobs/join-texts')).joinTexts(request),
  readPictures: async (request) => (await pictureJobs()).readPictures(request),
  drawPreview: async (request) => (await import('./jobs/draw-preview')).drawPreview(request),
  cutExcerpts: async (request) => (await import('./jobs/cut-excerpts')).cutExcerpts(request),
  scoreJpeg: async (path) => (await pictureJobs()).scoreJpeg(path),
  readText: async (request) => (await textJobs()).readText(request),
  judgeText: async (text) => (await textJobs()).judgeText(text),
};

const replies = new Socket({ fd: REPLY_FD, readable: false });
const send = (message: SandboxMessage) => sendLine(replies, message);

const toolPids = new Set<number>();
subscribe('child_process', (message) => {
  const { process: tool } = message as { process: ChildProcess };
  const note = (change: 'add' | 'delete') => () => {
    if (tool.pid) toolPids[change](tool.pid);
    send({ toolPids: [...toolPids] });
  };
  tool.once('spawn', note('add')).once('exit', note('delete'));
});

const watchdog = startWatchdog(Number(process.argv[2]));

process.stdin.on('close', () => {
  for (const pid of [...toolPids, process.pid]) process.kill(pid, 'SIGKILL');
});
readLines(process.stdin, async (line) => {
  const { name, input } = JSON.parse(line) as { name: keyof Jobs; input: never };
  watchdog.setBusy(true);
  const outcome = await jobs[name](input).then(
    (output) => ({ output }),
    (error: unknown) => ({ failure: reportOf(error) }),
  );
  watchdog.setBusy(false);
  // Being replaced takes ten times as long. The second collection waits for the first to free its buffers.
  for (let round = 0; round < 2 && process.memoryUsage.rss() > SANDBOX_RESTING_MB * MB; round++) gc?.();
  send({ ...outcome, rssBytes: process.memoryUsage.rss() });
});
