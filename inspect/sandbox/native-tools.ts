import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Readable, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';

/** The layer's `clamav/` folder, or undefined for the tools on the PATH. */
export type ClamavRoot = string | undefined;

export type Tool = 'clamd' | 'clamscan' | 'freshclam' | '7zz' | 'unrar' | 'tesseract';

export interface ToolExit {
  /** Null if it was killed, or never started. */
  code: number | null;
  /** The end of what it wrote to stderr. It can quote a scanned file, so it is not for a log. */
  messages: string;
}

export interface RunningTool {
  child: ChildProcessByStdio<Writable, Readable, Readable>;
  /** What it has written to stderr so far. */
  messages(): string;
  /** Never rejects. */
  exit: Promise<ToolExit>;
}

const KEPT_MESSAGE_CHARACTERS = 1_000_000;

const TUNING: Partial<Record<Tool, Record<string, string>>> = {
  // On busy cores, its threads spin while they wait for each other.
  tesseract: { OMP_THREAD_LIMIT: '1' },
  // It takes megabytes for each file and frees them. Kept by malloc, they need not be mapped afresh.
  clamd: { MALLOC_MMAP_THRESHOLD_: String(32 << 20), MALLOC_TRIM_THRESHOLD_: String(64 << 20) },
};

// Packages put clamd in sbin, which a user's PATH often lacks.
const searchPath = (): string[] =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .flatMap((dir) => [dir, join(dir, '..', 'sbin')]);

export function findTool(clamavRoot: ClamavRoot, tool: Tool): string | undefined {
  const dirs = clamavRoot ? [join(clamavRoot, 'bin')] : searchPath();
  const names = tool === '7zz' ? ['7zz', '7z'] : [tool];
  return names.flatMap((name) => dirs.map((dir) => join(dir, name))).find((path) => existsSync(path));
}

export function findMissingTools(clamavRoot: ClamavRoot): string[] {
  return (['clamd', 'freshclam', '7zz'] as const).filter((tool) => !findTool(clamavRoot, tool));
}

/** The environment is built from nothing, so that no credential reaches a program that parses hostile files. */
export function commandFor(clamavRoot: ClamavRoot, tool: Tool) {
  const program = findTool(clamavRoot, tool);
  if (!program) throw new Error(`${tool} was not found in ${clamavRoot ?? 'the PATH'}.`);
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC', ...TUNING[tool] };
  if (!clamavRoot) return { program, leadingArgs: [], env };

  const lib = join(clamavRoot, 'lib');
  return {
    // The layer's own loader and libc, because Lambda's are older than Debian's.
    program: join(lib, 'ld-linux-x86-64.so.2'),
    leadingArgs: ['--inhibit-cache', '--library-path', lib, program],
    env: {
      ...env,
      // Without these two, clamd silently passes RAR archives and UTF-16 HTML.
      LD_LIBRARY_PATH: lib,
      GCONV_PATH: join(lib, 'gconv'),
      TESSDATA_PREFIX: join(clamavRoot, 'tessdata'),
      CURL_CA_BUNDLE: join(clamavRoot, 'ca-certificates.crt'),
      // Without this, ClamAV 1.5 loads no definitions. 1.4 ignores it.
      CVD_CERTS_DIR: join(clamavRoot, 'certs'),
      // The host's settings are for another build of OpenSSL.
      OPENSSL_CONF: '/dev/null',
    },
  };
}

/** The caller reads `child.stdout`. An abort kills the tool. */
export function startTool(
  clamavRoot: ClamavRoot,
  tool: Tool,
  args: string[],
  signal?: AbortSignal,
  input: Readable = Readable.from([]),
): RunningTool {
  const { program, leadingArgs, env } = commandFor(clamavRoot, tool);
  const child = spawn(program, [...leadingArgs, ...args], {
    env,
    signal,
    killSignal: 'SIGKILL',
  });
  // A tool that ends before it has read its input says why in its exit.
  input.pipe(child.stdin.on('error', () => {}));
  let messages = '';
  const note = (more: string) => {
    messages = (messages + more).slice(-KEPT_MESSAGE_CHARACTERS);
  };
  child.stderr.setEncoding('utf8').on('data', note);
  child.on('error', (error) => note(error.message));
  const exit = new Promise<ToolExit>((resolve) => {
    child.on('close', (code) => resolve({ code: code !== null && code >= 0 ? code : null, messages }));
  });
  return { child, exit, messages: () => messages };
}

export async function runTool(
  ...start: Parameters<typeof startTool>
): Promise<ToolExit & { output: string }> {
  const { child, exit } = startTool(...start);
  const output = await text(child.stdout);
  return { ...(await exit), output };
}
