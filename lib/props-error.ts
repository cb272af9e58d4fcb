export class PropsError extends Error {
  override readonly name = 'PropsError';
}
