/**
 * Whether a host name could not be resolved. The code does not tell: Lambda can report a name
 * that does not exist as EBUSY, which is also what a locked file gives.
 */
export function isDnsFailure(error: unknown): boolean {
  const { syscall, code } = Object(error) as NodeJS.ErrnoException;
  return syscall === 'getaddrinfo' || code === 'ENOTFOUND' || code === 'EAI_AGAIN';
}
