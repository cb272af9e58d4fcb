import { MB } from '../core/contract/limits';
import type { GapReason } from '../core/contract/vocabulary';
import type { TransientCause } from '../core/report/gaps';
import { UNPACK_LIMITS } from './limits';

/** Why something could not be read or judged. Its message goes to `details`, so it never quotes the file. */
export class Failure extends Error {
  constructor(
    readonly reason: GapReason,
    note: string,
    readonly transient?: TransientCause,
  ) {
    super(note);
  }
}

/** The scan's budget for unpacking is spent. */
export class OverBudget extends Failure {
  constructor() {
    super(
      'limit_exceeded',
      `The file unpacks to more than ${UNPACK_LIMITS.bytes / MB} MB or ${UNPACK_LIMITS.members} members.`,
    );
  }
}

/** The file is more work than this inspector's allowance. It says nothing against the file. */
export class TooHeavy extends Error {}

export const outOfTime = () =>
  new Failure('budget', 'The time for content analysis ran out.', 'interruption');

export const needsPassword = () => new Failure('encrypted', 'The document needs a password.');

/** What a parser throws is the file's fault, unless it is the operating system's or the parser is missing. */
export function asFailure(error: unknown, note = 'The file is damaged.'): Failure {
  if (error instanceof Failure) return error;
  const { syscall, code } = Object(error) as NodeJS.ErrnoException;
  if (syscall || code === 'MODULE_NOT_FOUND')
    return new Failure('engine_unavailable', `The parser process failed (${code}).`);
  // libtiff's words for a sound file that it was built without, such as one with old-style JPEG.
  if (/compression.* not (configured|implemented)/i.test(String(error)))
    return new Failure('unsupported_format', 'The picture is compressed in a way that is not read.');
  return new Failure('unreadable', note);
}

/** A failure as it crosses from the sandbox. */
export function reportOf(error: unknown, note?: string): { reason: GapReason; note: string } {
  const { reason, message } = asFailure(error, note);
  return { reason, note: message };
}
