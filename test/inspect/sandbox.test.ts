import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { Sandbox } from '../../inspect/sandbox/sandbox';
import { packageRoot } from '../../layers/locations';
import { ABUSE, canvas, svg } from '../support/content-samples';
import { sandboxPids, startInspector, withInspector } from '../support/inspector';
import { waitFor } from '../support/wait-for';

const root = mkdtempSync(join(tmpdir(), 'scangate-parser-'));
afterAll(() => rmSync(root, { recursive: true }));

const isRunning = (pid) => sandboxPids().includes(pid);

describe('the real worker', () => {
  let inspector;
  beforeEach(async () => {
    inspector = startInspector();
    await inspector.text('Hello');
  });
  afterEach(() => inspector.stop());
  const expectRecovery = async () => expect((await inspector.text(ABUSE)).toxic.labels).toEqual(['INSULT']);

  test('one process serves scans that overlap, and ends with the inspector', async () => {
    const before = sandboxPids();
    expect(before).toHaveLength(1);
    await inspector.warm();
    const results = await Promise.all([
      inspector.text(ABUSE),
      inspector.image(svg()),
      inspector.text('Hello'),
    ]);
    expect(results.map((result) => result.toxic?.labels ?? result.status)).toEqual([['INSULT'], 'done', []]);
    expect(sandboxPids()).toEqual(before);
    await inspector.stop();
    expect(isRunning(before[0])).toBe(false);
  });

  test('a hang fails that scan at its deadline, and the next gets a new process', async () => {
    const [pid] = sandboxPids();
    process.kill(pid, 'SIGSTOP');
    const result = await inspector.text(ABUSE, { deadline: AbortSignal.timeout(500) });
    expect(result).toMatchObject({
      reason: 'limit_exceeded',
      gaps: [{ reason: 'limit_exceeded', path: [] }],
    });
    expect(isRunning(pid)).toBe(false);
    await expectRecovery();
  });

  test('a picture that takes too much native memory fails alone', async () => {
    const interlaced = await canvas(10_900, 10_900)
      .ensureAlpha()
      .toColourspace('rgb16')
      .png({ progressive: true, compressionLevel: 1 })
      .toBuffer();
    const notes = [expect.stringContaining('memory')];
    expect(await inspector.image(interlaced)).toMatchObject({
      status: 'failed',
      reason: 'limit_exceeded',
      notes,
    });
    await expectRecovery();
  });

  test('a process that died while idle costs no scan', async () => {
    const [pid] = sandboxPids();
    process.kill(pid, 'SIGKILL');
    await waitFor(() => !isRunning(pid));
    await expectRecovery();
  });
});

test('without its worker, the inspector still warms, and fails what it cannot check', async () => {
  await withInspector({ bundleDir: join(root, 'missing') }, async (inspector) => {
    await inspector.warm();
    expect(await inspector.analyse(ABUSE)).toMatchObject({
      type: 'unknown',
      text: { status: 'failed', reason: 'engine_unavailable' },
    });
  });
});

describe('a worker that runs whatever it is sent', () => {
  const script = join(root, 'sandbox.js');
  const parser = new Sandbox(script);
  const answerPath = join(root, 'answer');
  /** No job may reply with whatever it likes, so the code's result travels in a file. */
  async function run(code) {
    await parser.run('warm', code);
    return JSON.parse(readFileSync(answerPath, 'utf8'));
  }
  afterAll(() => parser.stop());
  beforeAll(() => {
    const contents = `
      const watchdog = require('./inspect/sandbox/watchdog').startWatchdog(Number(process.argv[2]));
      const { readLines } = require('./inspect/sandbox/channel');
      const fs = require('node:fs');
      const replies = new (require('node:net').Socket)({ fd: 3 });
      readLines(process.stdin, (line) => {
        const { code = JSON.parse(line).input } = JSON.parse(line).input;
        let output = null;
        watchdog.setBusy(true);
        const answer = new Function('reply', 'replies', code)((value) => { output = value; }, replies);
        fs.writeFileSync(${JSON.stringify(answerPath)}, JSON.stringify(answer ?? null));
        replies.write(JSON.stringify({ output, rssBytes: process.memoryUsage.rss() }) + '\\n');
      });`;
    buildSync({
      stdin: { contents, resolveDir: packageRoot },
      bundle: true,
      platform: 'node',
      outfile: script,
    });
  });

  test('it sees NODE_PATH and no credentials', async () => {
    Object.assign(process.env, { NODE_PATH: '/opt/nodejs/node_modules', AWS_SESSION_TOKEN: 'test' });
    const environment = await run('return { ...process.env }');
    expect(environment.NODE_PATH).toBe('/opt/nodejs/node_modules');
    expect(Object.keys(environment).filter((name) => /AWS/.test(name))).toEqual([]);
  });

  test.each([
    ['a crash', 'process.kill(process.pid, "SIGBUS"); for (;;);', 'unreadable'],
    ['a kill from outside', 'process.kill(process.pid, "SIGKILL")', 'engine_unavailable'],
    ['memory outside the heap', 'const held = Buffer.alloc(7e8, 1); for (;;) held[0]++;', 'limit_exceeded'],
  ])('%s fails one job', async (_name, code, reason) => {
    await expect(run(code)).rejects.toMatchObject({ reason });
    expect(await run('return 1')).toBe(1);
  });

  test.each([
    ['of another shape', 'reply({ any: 1 })', 'unreadable'],
    ['that is no JSON', 'replies.write("oops\\n")', 'unreadable'],
    ['without an end', 'replies.write("a".repeat(7e7))', 'limit_exceeded'],
  ])('a reply %s fails one job, and the process is replaced', async (_name, code, reason) => {
    const pid = await run('return process.pid');
    await expect(run(code)).rejects.toMatchObject({ reason });
    expect(await run('return process.pid')).not.toBe(pid);
  });

  test("a part is believed only if it is a file of that size in the job's folder", async () => {
    const dir = mkdtempSync(join(root, 'job-'));
    for (const path of [join(dir, 'inside'), join(root, 'outside')]) writeFileSync(path, 'abc');
    symlinkSync(join(root, 'outside'), join(dir, 'link'));
    function unpack(path, sizeBytes = 3) {
      const parts = [{ stored: { path, sizeBytes, digest: Buffer.alloc(32).toString('base64') } }];
      const code = `reply(${JSON.stringify({ parts, traits: [], gaps: [], isOverBudget: false })})`;
      const unpacking = parser.run('unpack', { code, dir, budget: { members: 1, bytes: 1000 } });
      return unpacking.then(
        () => 'believed',
        ({ reason }) => reason,
      );
    }
    expect(await unpack(join(dir, 'inside'))).toBe('believed');
    for (const path of [join(root, 'outside'), `${dir}/../outside`, join(dir, 'link'), join(dir, 'missing')])
      expect(await unpack(path)).toBe('unreadable');
    expect(await unpack(join(dir, 'inside'), 1)).toBe('unreadable');
  });

  test('it is replaced when it stays big', async () => {
    const pid = await run('globalThis.held = Buffer.alloc(4e8, 1); return process.pid');
    expect(await run('return process.pid')).not.toBe(pid);
  });

  test('it ends with its parent, even in an endless loop', async () => {
    const parentScript = join(root, 'parent.js');
    writeFileSync(
      parentScript,
      `require('node:child_process')
        .spawn(process.execPath, [${JSON.stringify(script)}, '6e8'], { stdio: ['pipe', 1, 2, 'pipe'] })
        .stdin.write('{ "input": "console.log(process.pid); for (;;);" }\\n')`,
    );
    const parent = spawn(process.execPath, [parentScript]);
    await once(parent.stdout, 'data');
    parent.kill('SIGKILL');
    // The worker shares this pipe, which therefore ends only when the worker does.
    await expect(once(parent.stdout.resume(), 'end')).resolves.toEqual([]);
  });
});
